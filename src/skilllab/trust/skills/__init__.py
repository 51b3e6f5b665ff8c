"""Verifying skills, and offering the published ones as tools."""

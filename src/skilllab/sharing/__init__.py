"""Datasets, and files from other tools."""

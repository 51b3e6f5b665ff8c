"""Datasets, and the files that people already have."""

"""Runs programs on live pages, through one gate."""

"""Turns what happens on a page into clean steps."""

"""Reaching a state by known recipes: facts, the book of recipes, planning, and acting."""

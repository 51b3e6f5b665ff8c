"""Learning work that depends on a site's state: what each group of calls needs and gives."""

from skilllab.synthesis.recipes.lesson import Lesson, learn_recipes

__all__ = ["Lesson", "learn_recipes"]

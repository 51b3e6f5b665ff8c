"""Goals side by side: plan each, run it, and keep it under a name."""

from skilllab.experiments.composer.composer import SLOTS, Composer
from skilllab.experiments.composer.saved import SavedGoals

__all__ = ["SLOTS", "Composer", "SavedGoals"]

"""Learning what a UI step acts on, what it reads and what it does."""

from skilllab.synthesis.screen.effects import learn_effect
from skilllab.synthesis.screen.lists import row_texts
from skilllab.synthesis.screen.sources import Reading, listings, readings
from skilllab.synthesis.screen.ways import Way, kind_of, ways

__all__ = ["Reading", "Way", "kind_of", "learn_effect", "listings", "readings", "row_texts", "ways"]

"""Cards for an export and for a load. Importing this module registers them."""

from skilllab.core.values import card
from skilllab.sharing.export import Exported
from skilllab.sharing.loaded import Loaded, tally
from skilllab.widgets.cards import render

SHOWN = 50


@card.register
def exported_card(exported: Exported) -> str:
    listed = exported.manifest
    return render("exported", file=exported.path.name, listed=listed, tally=tally(listed.counts))


@card.register
def loaded_card(loaded: Loaded) -> str:
    return render("loaded", loaded=loaded, tally=tally(loaded.counts), shown=SHOWN)

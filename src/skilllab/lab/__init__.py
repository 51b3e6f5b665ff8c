"""The lab: every operation on a workspace, one kind to a module."""

from skilllab import views
from skilllab.lab.building import Building
from skilllab.lab.composing import Composing
from skilllab.lab.experimenting import Experimenting
from skilllab.lab.proving import Proving
from skilllab.lab.running import Running
from skilllab.lab.serving import Serving
from skilllab.lab.sharing import Sharing
from skilllab.lab.teaching import Teaching


class Lab(Serving, Building, Sharing, Composing, Experimenting, Proving, Running, Teaching):
    """A workspace folder, open. A folder that is open already gives the same live lab."""

    def _start(self) -> None:
        super()._start()
        views.offer_answers(self)

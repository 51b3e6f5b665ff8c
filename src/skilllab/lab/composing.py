"""The board: runs as they happen, goals side by side, and goals saved under a name."""

from typing import TYPE_CHECKING

from skilllab.core.errors import require
from skilllab.experiments import Job, Results
from skilllab.experiments.composer import Composer, SavedGoals
from skilllab.lab.base import Base
from skilllab.views.board import Board, board_panel, job_board
from skilllab.views.composer import ComposerView, composer_panel

if TYPE_CHECKING:
    from skilllab.widgets.panel import Panel


class Composing(Base):
    composer: Composer
    """Four slots, each with a goal to plan, dispatch and watch. In a cell it shows as a widget."""
    goals: SavedGoals

    def _start(self) -> None:
        super()._start()
        self.composer = Composer(
            self.workspace, self._stage, self.secrets, lambda: composer_panel(view)
        )
        self.goals = self.composer.goals
        view = ComposerView(self.composer)
        self._all_runs = Board.of_workspace(self.workspace.runs)
        for part in (self.composer, view, self._all_runs):
            self._closing.callback(part.close)

    def board(self, of: Job | Results | None = None) -> "Panel":
        """A job's progress, pages and runs; or a table of some results, or of every run."""
        self._check_open()
        require("What a board shows", of, Job | Results | None, "a job or its results")
        if isinstance(of, Job):
            return job_board(of)
        if of is None:
            return board_panel(self._all_runs, lambda: f"<Board of {self.path.name}>")
        board = Board(of.experiment.name if of.experiment else "Runs", lambda: of, of.__len__)
        board.close()  # results do not change
        return board_panel(board, lambda: repr(of))

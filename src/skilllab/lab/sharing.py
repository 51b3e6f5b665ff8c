"""Datasets, and the files that people already have."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from skilllab.core.applet import Applet
from skilllab.core.demo import Demo
from skilllab.core.errors import UsageError, require
from skilllab.core.experiment import Experiment
from skilllab.core.protocol import Protocol
from skilllab.core.site import Site
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.lab.teaching import Teaching
from skilllab.page import Page
from skilllab.runtime.background import wait
from skilllab.sharing import reading
from skilllab.sharing.cleaning import Cleaning
from skilllab.sharing.export import Exported, export
from skilllab.sharing.intake import Intake
from skilllab.sharing.library import Library
from skilllab.sharing.loaded import Loaded
from skilllab.sharing.recorder.flow import Flow
from skilllab.sharing.recorder.replay import Replay, first_address
from skilllab.sharing.scrub import Scrub
from skilllab.sharing.selection import Selection, Some
from skilllab.store.protocols import Protocols
from skilllab.views.library import library_view

if TYPE_CHECKING:
    from ipywidgets import Widget


class Sharing(Teaching):
    @property
    def protocols(self) -> Protocols:
        """The procedures that were loaded from others' SKILL.md files, by name."""
        return self.workspace.protocols

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        skills: Some[Skill] = None,
        demos: Some[Demo] = None,
        protocols: Some[Protocol] = None,
        experiments: Some[Experiment] = None,
        applets: Some[Applet] = None,
        runs: bool = True,
        private: bool = False,
        title: str = "",
        note: str = "",
        license: str = "UNLICENSED",
    ) -> Exported:
        """Writes a dataset: a zip if the path ends in .zip, or else a folder.

        It holds everything, or the values or names that are given. A skill brings its suite, its
        demonstrations, its runs and any applet that it works on, and an experiment its runs and
        skills. What signed-in pages showed goes along only with `private`.
        """
        self._check_open()
        require("path", path, str | os.PathLike, "the path of a folder or a zip")
        require("private", private, bool, "True or False")
        require("runs", runs, bool, "True or False")
        about = {"title": title or "", "note": note, "license": license}
        for name, text in about.items():
            require(name, text, str, "text")
        scrub = Scrub.of(self.workspace, self.secrets)
        selection = Selection(skills, demos, protocols, experiments, applets, runs)
        contents = selection.gather(self.workspace)
        cleaning = Cleaning(scrub, private=private)
        return export(Path(path).expanduser().absolute(), contents, cleaning, scrub.mask(about))

    def load(
        self, source: str | os.PathLike[str], *, skills: Iterable[str] | str | None = None
    ) -> Loaded:
        """Loads a dataset, a SKILL.md or its folder, or a Chrome Recorder file, by path or address.

        It adds all or nothing, runs nothing, and overwrites nothing. `skills` names the only ones
        to take, with their demonstrations.
        """
        self._check_open()
        require("source", source, str | os.PathLike, "a path or an address")
        require("skills", skills, Iterable | None, "a list of names")
        names = None if skills is None else [skills] if isinstance(skills, str) else list(skills)
        return Intake(self.workspace, reading.read(source, names)).carry_out()

    def replay(
        self,
        recording: Flow | str | os.PathLike[str],
        site: Page | Site | str | None = None,
        *,
        goal: str | None = None,
        inputs: Mapping[str, Json] | None = None,
        name: str | None = None,
        login: str | None = None,
    ) -> Demo:
        """Does a Chrome recording's steps once, for real, and saves them as a demonstration.

        `site` stands in for the origin on which it was recorded, and may be an open page.
        `inputs` names the values that it types, as in `page.record`.
        """
        self._check_open()
        require("recording", recording, Flow | str | os.PathLike, "one from lab.load, or a path")
        require("site", site, Page | Site | str | None, "a page, an address or an sl.Site")
        require("inputs", inputs, Mapping | None, "a dict")
        flows = [recording] if isinstance(recording, Flow) else reading.read(recording).flows
        if not flows:
            raise UsageError(f"{recording} is no file of Chrome's Recorder. Use lab.load for it.")
        with ExitStack() as opened:
            page = site
            if not isinstance(page, Page):
                where = page or first_address(flows[0])
                page = opened.enter_context(self.open(where, login=login))
            replay = Replay(flows[0], page.session)
            return wait(replay.demo(goal, inputs or {}, name, arrived=site is None))

    def library(self, shared: str | os.PathLike[str] | None = None) -> "Widget":
        """A widget that searches this workspace's skills and those in a folder of datasets."""
        self._check_open()
        require("shared", shared, str | os.PathLike | None, "the path of a folder")
        return library_view(Library(self.workspace, shared))

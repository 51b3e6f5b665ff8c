"""Makes contents fit to leave the workspace, and says what that took."""

import json
from pathlib import PurePath

from skilllab.core.applet import Applet
from skilllab.core.protocol import Protocol
from skilllab.core.skill import Skill
from skilllab.core.suite import Suite
from skilllab.core.values import Json, Value
from skilllab.sharing import privacy
from skilllab.sharing.contents import Contents, Kit
from skilllab.sharing.loaded import tally
from skilllab.sharing.scrub import Scrub
from skilllab.store import files
from skilllab.store.skills import Prose


class Cleaning:
    def __init__(self, scrub: Scrub, *, private: bool) -> None:
        """With `private`, what signed-in pages showed goes along."""
        self._scrub = scrub
        self._private = private
        self.signed_in = {"demonstration": 0, "skill": 0, "run": 0}
        self._altered: list[str] = []

    @property
    def left_out(self) -> list[str]:
        found = ", ".join(f"{kind} in {n:,}" for kind, n in sorted(self._scrub.found.items()))
        lines = [f"Texts from which something was removed: {found}."] if found else []
        if any(self.signed_in.values()) and not self._private:
            lines.append(
                f"Frames, page text and results of {tally(self.signed_in)} made while signed in."
            )
        return lines + [
            f"Something in the steps or start of {n}. Check that it runs." for n in self._altered
        ]

    def included(self, clean: Contents) -> list[str]:
        """What someone should know of before they pass the dataset on."""
        scenes = [scene for demo in clean.demos for scene in demo.scenes]
        seen = {
            "frame": sum(scene.frame is not None for scene in scenes),
            "page snapshot": sum(scene.snapshot is not None for scene in scenes),
        }
        suites = {"suite": sum(bool(kit.suite.cases) for kit in clean.kits)}
        lines: dict[str, object] = {
            "Each skill's steps, with the names, values and messages that they use.": clean.kits,
            f"{tally(suites)}, with inputs and expected results.": suites["suite"],
            "Each demonstration's goal, inputs and typed values.": clean.demos,
            f"What its pages showed: {tally(seen)}.": any(seen.values()),
            "Each applet's source, suite and first state, but not its kept state.": clean.applets,
        }
        if clean.runs is not None:
            from skilllab.sharing import run_table

            extras = run_table.extras(clean.runs)
            lines["The inputs and measures of each run."] = True
            lines[f"What runs saw and gave: {tally(extras)}."] = any(extras.values())
        if self._private and any(self.signed_in.values()):
            lines[f"What signed-in pages showed, in {tally(self.signed_in)}."] = True
        return [line for line, applies in lines.items() if applies]

    def __call__(self, contents: Contents) -> Contents:
        scrub = self._scrub
        for demo in contents.demos:
            urls = (scene.snapshot.url for scene in demo.scenes if scene.snapshot)
            steps = json.dumps([step.model_dump(mode="json") for step in demo.steps])
            scrub.learn((demo.start.path, steps, *urls), privacy.uploads(demo.steps))
        private = {demo.id for demo in contents.demos if privacy.is_private(demo)}
        guarded = {
            skill.name
            for skill, *_ in contents.kits
            if skill.start.login or skill.secrets or private.intersection(skill.demos)
        }
        self.signed_in |= {"demonstration": len(private), "skill": len(guarded)}
        if self._private:
            private = set()
        demos = (privacy.bare_demo(d) if d.id in private else d for d in contents.demos)
        clean = Contents(
            kits=[self._kit(kit, kit.skill.name in guarded) for kit in contents.kits],
            demos=[privacy.scrubbed_demo(demo, scrub) for demo in demos],
            protocols=list(map(self._protocol, contents.protocols)),
            applets=list(map(self._applet, contents.applets)),
            experiments=[self._value(each) for each in contents.experiments],
        )
        if (runs := contents.runs) is not None:
            from skilllab.sharing import run_table

            which = run_table.is_private(guarded)
            self.signed_in["run"] = runs.select(which.sum()).item()
            runs = runs if self._private else run_table.withheld(runs, which)
            pairs = [(a.skill, b.skill) for a, b in zip(contents.kits, clean.kits, strict=True)]
            clean.runs = run_table.renamed(run_table.scrubbed(runs, scrub), pairs, {})
        return clean

    def _kit(self, kit: Kit, guarded: bool) -> Kit:
        bare = privacy.bare_skill(kit.skill) if guarded and not self._private else kit.skill
        skill: Skill = self._value(bare)
        if (skill.program.steps, skill.start.path) != (bare.program.steps, bare.start.path):
            self._altered.append(skill.name)
        suite: Suite = self._value(kit.suite) if kit.suite.cases else kit.suite
        return Kit(skill, kit.prose and Prose(*map(self._scrub.text, kit.prose)), suite)

    def _protocol(self, protocol: Protocol) -> Protocol:
        """Others wrote it, and its paths and addresses are examples. Only known secrets go."""
        mask = self._scrub.mask
        texts = {n: each.decode(errors="surrogateescape") for n, each in protocol.files.items()}
        parts = {n: mask(text).encode(errors="surrogateescape") for n, text in texts.items()}
        return mask(protocol).model_copy(update={"name": protocol.name, "files": parts})

    def _applet(self, applet: Applet) -> Applet:
        """Its code is full of what only looks like a path or a token."""
        return Applet(applet.name, **self._scrub.mask(applet.model_dump(exclude={"name"})))

    def _value(self, value: Value) -> Json:
        """The very same value, if nothing is found in it."""
        fields = value.model_dump(mode="json")
        clean = self._scrub(fields) | {key: fields[key] for key in ("name",) if key in fields}
        return (
            value if clean == fields else files.validate(type(value), clean, PurePath(repr(value)))
        )

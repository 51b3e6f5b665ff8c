"""Opening pages, and turning what was shown on them into skills."""

from collections.abc import Iterable

from skilllab.agents import Model
from skilllab.core.applet import Applet
from skilllab.core.demo import Demo
from skilllab.core.errors import UsageError, require
from skilllab.core.program.questions import Question
from skilllab.core.site import Site
from skilllab.core.skill import Skill
from skilllab.lab.base import Base
from skilllab.page import Page
from skilllab.runtime.background import submit, wait


class Teaching(Base):
    def open(
        self,
        site: str | Site | Applet,
        *,
        seed: int | None = None,
        login: str | None = None,
        sandbox: bool = False,
        headed: bool = False,
    ) -> Page:
        """Opens a bundled site, an address, a Site or an applet in a fresh context.

        `login` names a saved login, and `headed` opens a real window in place of the live view.
        """
        self._check_open()
        require("site", site, str | Site | Applet, "a name, an address, an sl.Site or an applet")
        require("seed", seed, int | None, "a whole number")
        return Page(wait(self._stage.open(site, seed, login, sandbox=sandbox, headed=headed)))

    def synthesize(
        self,
        demos: Demo | Iterable[Demo | str],
        name: str | None = None,
        *,
        model: Model | None = None,
        save: bool = True,
    ) -> Skill:
        """Learns a skill. The same demonstrations give the same version again, with its answers.

        A `model` names and documents it, and writes its program if induction finds none.
        """
        from skilllab.agents.authoring.author import Author
        from skilllab.synthesis import synthesize

        given = [demos] if isinstance(demos, Demo | str) else list(demos)
        found = [self.demos[demo] if isinstance(demo, str) else demo for demo in given]
        if strangers := [each for each in found if not isinstance(each, Demo)]:
            raise UsageError(f"{strangers[0]!r} is no demonstration. Give rec.demo, or a name.")
        if model is None:
            skill = synthesize(found, name)
            skill = self.skills.learned_from(found, skill.name, None) or skill
        else:
            author = Author(model, self.secrets)
            skill = self.skills.learned_from(found, name, model.name) or author.write(found, name)
        submit(self._stage.expect_run())
        return self.skills.save(skill) if save else skill

    def draft(
        self, task: str, page: Page, name: str | None = None, *, model: Model, save: bool = True
    ) -> Skill:
        """An unverified skill for a page, from a description whose inputs stand in braces."""
        from skilllab.agents.authoring.author import Author

        if not (isinstance(task, str) and task.strip() and isinstance(page, Page)):
            raise UsageError('Give words and a page, as in lab.draft("Buy a {query}", page, ...).')
        mask = page.session.mask
        tools, shown = mask(list(page.tools)), mask(page.snapshot())
        start = page.session.start
        start = start.model_copy(update={"path": mask(start.path)})
        skill = Author(model, self.secrets).draft(mask(task), name, start, tools, shown)
        return self.skills.save(skill) if save else skill

    def answer(self, skill: Skill | str, question: Question | int, choice: int) -> Skill:
        """Settles a question with one of its options, counted from 0, as a new version."""
        from skilllab.synthesis import answer

        return self.skills.save(answer(self._skill(skill), question, choice))

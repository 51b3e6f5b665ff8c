"""The public names, which the package hands out on first use."""

from skilllab.agents import Agent, Gemini, OpenAICompatible, Replay
from skilllab.core.action import Action
from skilllab.core.applet import Applet
from skilllab.core.decision import Decision, Request
from skilllab.core.demo import Demo
from skilllab.core.errors import (
    ModelError,
    ProgramError,
    RecordingError,
    SetupError,
    SkillLabError,
    StepError,
    StoreError,
    SynthesisError,
    ToolError,
    UsageError,
)
from skilllab.core.protocol import Protocol
from skilllab.core.report import Report
from skilllab.core.run import Run
from skilllab.core.site import Site
from skilllab.core.skill import Skill
from skilllab.core.suite import Suite
from skilllab.core.tool import Call, Tool
from skilllab.experiments import Arm, Job, Results, Task, tasks
from skilllab.lab import Lab
from skilllab.page import Page
from skilllab.runtime.nesting import allow_asyncio_run

__all__ = [
    "Action",
    "Agent",
    "Applet",
    "Arm",
    "Call",
    "Decision",
    "Demo",
    "Gemini",
    "Job",
    "Lab",
    "ModelError",
    "OpenAICompatible",
    "Page",
    "ProgramError",
    "Protocol",
    "RecordingError",
    "Replay",
    "Report",
    "Request",
    "Results",
    "Run",
    "SetupError",
    "Site",
    "Skill",
    "SkillLabError",
    "StepError",
    "StoreError",
    "Suite",
    "SynthesisError",
    "Task",
    "Tool",
    "ToolError",
    "UsageError",
    "allow_asyncio_run",
    "tasks",
]

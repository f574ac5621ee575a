"""A model at work on a stage, with the retries that a failed run is allowed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from copperhead.agent import instructions
from copperhead.agent.loop import Conversation
from copperhead.agent.outcome import Ending, Outcome, Usage
from copperhead.agent.providers import Connection
from copperhead.agent.tools.registry import toolbox_for
from copperhead.agent.transcript import Transcript
from copperhead.gates import stages
from copperhead.project.project import Project


@dataclass(frozen=True)
class Author:
    project: Project
    connection: Connection
    transcript: Transcript
    brief: str | None
    report: Callable[[str], None]

    def work_on(self, stage: str, usage: Usage) -> Outcome:
        """A retry never starts the stage over: it goes on with the conversation, or else from the files."""
        config = self.project.config
        conversation = self._begin(stage, usage)
        retries = 0
        while True:
            outcome = conversation.run(config.turns_for(stage))
            self.transcript.record("run-end", stage=stage, ending=outcome.ending.value, text=outcome.text)
            final = outcome.ending in (Ending.REPORTED_SUCCESS, Ending.HOPELESS)
            if final or retries == config.max_stage_retries or not stages.unmet(self.project, stage):
                return outcome
            retries += 1
            self.report(f"{outcome.text} Going on (retry {retries} of {config.max_stage_retries}).")
            if outcome.ending is Ending.OVERGROWN:
                conversation = self._begin(stage, usage)

    def _begin(self, stage: str, usage: Usage) -> Conversation:
        prompt = instructions.task(self.project, stage, self.brief, stages.unmet(self.project, stage))
        return Conversation(
            self.connection,
            toolbox_for(self.project, stage),
            self.transcript,
            usage,
            system=instructions.system_prompt(),
            prompt=self.transcript.redact(prompt),
            report=self.report,
        )

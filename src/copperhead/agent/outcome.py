"""How a run of the agent ended, and what it used.

Cached tokens count in full toward the allowance.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum


class Ending(Enum):
    REPORTED_SUCCESS = "reported success"  # only the model's word; the stage's contract decides
    INTERRUPTED = "interrupted"  # the same conversation can go on
    CONTEXT_FULL = "overgrown"  # a new conversation can go on from the files
    FATAL = "hopeless"  # another run would end the same way


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    text: str  # the model's last words, or the cause of a failure


@dataclass
class Usage:
    turns: int = 0
    tool_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = 0.0  # an estimate; None once a turn had no known price

    def add_turn(self, input_tokens: int, output_tokens: int, dollars: float | None) -> None:
        """Adds one reply's tokens and price."""
        self.turns += 1
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens
        self.dollars = None if dollars is None or self.dollars is None else self.dollars + dollars


@dataclass
class Allowance:
    """The tokens, in and out, that one command may use over all its stages and retries."""

    limit: int | None = None
    spent: int = 0

    def explain_refusal(self, request_tokens: int) -> str | None:
        """Says why a request of this size may not be sent, or gives None."""
        if self.limit is None or self.spent + request_tokens <= self.limit:
            return None
        return (
            f"Stopped at the limit of {self.limit:,} tokens: {self.spent:,} are used, and the next request "
            f"takes about {request_tokens:,}. Each run counts from zero. To allow more, raise "
            "--max-run-tokens, or `maxRunTokens` in .copperhead/config.json."
        )

"""What the schemas of all files that an author writes have in common."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

MAX_TEXT = 1_000

CONTROL = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")


def _one_line(text: str) -> str:
    if found := CONTROL.search(text):
        raise ValueError(f"holds the control character U+{ord(found[0]):04X}. Write it as one line of text")
    return text


def _reflow(value: object) -> object:
    return " ".join(value.split()) if isinstance(value, str) else value


def _keyword(value: object) -> object:
    return re.sub(r"[ -]", "_", value.strip().lower()) if isinstance(value, str) else value


Text = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(_one_line)]
Prose = Annotated[Text, BeforeValidator(_reflow)]
AnyCase = BeforeValidator(_keyword)


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, alias_generator=to_camel, coerce_numbers_to_str=True, defer_build=True
    )

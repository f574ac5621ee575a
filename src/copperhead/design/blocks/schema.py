"""The shape of a `.block.json` file, once its parameters are filled in."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from copperhead.design.blocks.layout import BlockLayout
from copperhead.design.facts.schema import Amount, Number
from copperhead.design.intent.conditions_schema import MAX_ENTRIES, Conditions, Expectation
from copperhead.design.intent.schematic_schema import (
    MAX_PARTS,
    InlineSymbol,
    Instance,
    IntentNet,
    IntentPart,
    ParameterValue,
)
from copperhead.design.schema import AnyCase, Prose, Strict, Text

SUFFIX = ".block.json"


class Parameter(Strict):
    """What an instance may set, or with a formula, what follows from the parameters before it."""

    default: ParameterValue | None = Field(None, description="Left out, every instance has to set it.")
    formula: Text = ""
    min: Number | None = None
    max: Number | None = None
    choices: list[ParameterValue] = []
    description: Prose = ""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.formula and self.default is not None:
            raise ValueError('needs either "default" or "formula"')
        return self


def _to_parameter(value: object) -> object:
    return value if isinstance(value, dict) else {"default": value}


class Parameters(Strict):
    parameters: dict[
        Annotated[str, Field(pattern=r"^[A-Za-z_]\w{0,39}$")],
        Annotated[Parameter, BeforeValidator(_to_parameter)],
    ] = Field({}, max_length=100)


class Limit(Strict):
    """What a port can take."""

    min: Number | None = Field(None, description="The least voltage on it.")
    max: Number | None = Field(None, description="The greatest voltage on it.")
    current: Amount | None = Field(None, description="The most that may be drawn from its net.")


class BlockPart(IntentPart):
    group: Prose = Field("", description="Not used: a part is in its instance's group.")


class BlockNet(IntentNet):
    pins: list[Text] = Field([], description="None, if it only joins the ports of instances.")


class BlockHints(Strict):
    serves: dict[str, Text] = {}
    sides: dict[str, Annotated[Literal["left", "right"], AnyCase]] = {}


class Example(Strict):
    """The surroundings in which the block was checked."""

    conditions: dict[str, Any] = Field({}, description="As an intent's, with ports in place of pins.")


class Block(Parameters):
    """A circuit that an intent can use several times."""

    schema_address: str = Field("", alias="$schema", description="For editors; copperhead ignores it.")
    version: Literal[1]
    title: Prose = ""
    description: Prose = ""
    keywords: list[Prose] = []
    status: Prose = Field("", description="Who wrote it, and whether it was ever built.")
    sources: list[Prose] = Field([], description="Where its circuit comes from.")
    ports: list[Text] = Field([], description="Its nets that an instance connects.")
    optional_ports: list[Text] = Field([], description="Those of the ports that an instance may leave out.")
    limits: dict[Text, Limit] = Field({}, description="By port.")
    parts: list[BlockPart] = Field([], max_length=MAX_PARTS)
    nets: list[BlockNet] = []
    no_connect: list[Text] = []
    symbols: list[InlineSymbol] = []
    instances: list[Instance] = []
    hints: BlockHints = BlockHints.model_construct()
    conditions: Conditions = Conditions.model_construct()
    expect: list[Expectation] = Field([], max_length=MAX_ENTRIES)
    example: Example = Example.model_construct()
    layout: BlockLayout | None = Field(None, description="Its parts' places and its copper, for the board.")

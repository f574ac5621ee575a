"""The shape of what an author states about a circuit's surroundings, and what it is expected to do."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from copperhead.design.facts.schema import Amount, Facts, Number, Span
from copperhead.design.schema import Prose, Strict, Text

MAX_ENTRIES = 200

Setting = Annotated[float, Field(ge=0, le=1)] | list[Text]


class Source(Strict):
    """A supply from outside."""

    pin: Text = Field(description="Where it enters, such as J1.1.")
    returns: Text = Field("", description="The pin that it returns to. Left out, ground.")
    volts: Span
    amps: Amount | None = Field(None, description="The most that it can give.")
    capacity: Amount | None = Field(None, description="A battery's, in Ah.")
    ac: bool = Field(False, description="It alternates, as mains does, and `volts` is its RMS voltage.")


class Load(Strict):
    """A load outside: a current or a resistance."""

    pin: Text
    returns: Text = ""
    amps: Amount | None = None
    ohms: Annotated[Amount, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if (self.amps is None) == (self.ohms is None):
            raise ValueError('needs either "amps" or "ohms"')
        return self


class Signal(Strict):
    """A signal from outside."""

    pin: Text
    volts: Span = Field(description="Its lowest and its highest voltage.")


class Mode(Strict):
    """What differs in one mode of operation. A list that is given replaces the general one."""

    draws: dict[Text, Amount] = Field(
        {}, description="A part's reference, and the current that it then draws."
    )
    sources: list[Source] | None = Field(None, max_length=MAX_ENTRIES)
    loads: list[Load] | None = Field(None, max_length=MAX_ENTRIES)
    signals: list[Signal] | None = Field(None, max_length=MAX_ENTRIES)
    settings: dict[Text, Setting] = {}
    share: Annotated[float, Field(ge=0, le=1)] | None = Field(
        None, description="Of the time, for battery life."
    )


class Conditions(Strict):
    """The circuit's surroundings."""

    ambient: Annotated[Number, Field(ge=-100, le=300)] | None = Field(None, description="The highest, in °C.")
    sources: list[Source] = Field([], max_length=MAX_ENTRIES)
    loads: list[Load] = Field([], max_length=MAX_ENTRIES)
    signals: list[Signal] = Field([], max_length=MAX_ENTRIES)
    settings: dict[Text, Setting] = Field(
        {},
        description="A wiper's fraction of the way from pin 1, a phototransistor's current in A, or the "
        "pins that a switch joins.",
    )
    modes: dict[Text, Mode] = Field({}, max_length=20, description="Such as sleep and transmit.")


class Expectation(Strict):
    """A figure that simulation has to find within a range."""

    name: Prose
    pin: Text = Field("", description="Where a voltage, a gain or a frequency is measured.")
    returns: Text = Field("", description="What that pin is measured against. Left out, ground.")
    part: Text = Field("", description="The part whose current is measured.")
    input: Text = Field("", alias="from", description="Where the signal enters, for a gain.")
    at: Annotated[Amount, Field(gt=0)] | None = Field(None, description="The frequency of a gain, in Hz.")
    volts: Span | None = None
    amps: Span | None = None
    gain_db: Span | None = None
    hertz: Span | None = None
    mode: Text = Field("", description="One of the conditions' modes.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if sum(each is not None for each in (self.volts, self.amps, self.gain_db, self.hertz)) != 1:
            raise ValueError('needs one of "volts", "amps", "gainDb" and "hertz"')
        if not (self.pin or (self.amps and self.part)):
            raise ValueError('needs "part"' if self.amps else 'needs "pin"')
        if self.gain_db and not (self.input and self.at):
            raise ValueError('needs "from" and "at" for a gain')
        return self


class AssemblyVariant(Strict):
    """Another way to populate the same board."""

    dnp: list[Text] = Field([], description="The parts that it leaves unfitted.")
    fit: list[Text] = Field([], description="The DNP parts that it fits.")
    values: dict[Text, Annotated[Text, Field(min_length=1)]] = Field({}, description="By reference.")
    fields: dict[Text, dict[Text, Text]] = Field({}, description="By reference, such as a part's MPN.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if both := sorted({*self.dnp} & {*self.fit}):
            raise ValueError(f'has {both[0]} under both "dnp" and "fit"')
        return self


class Statement(Strict):
    """`conditions.json`: for a project with no intent, what an intent would state."""

    schema_address: str = Field("", alias="$schema", description="For editors; copperhead ignores it.")
    version: Literal[1] = 1
    conditions: Conditions = Conditions.model_construct()
    expect: list[Expectation] = Field([], max_length=MAX_ENTRIES)
    variants: dict[Text, AssemblyVariant] = Field({}, max_length=20, description="By name.")
    facts: dict[Text, Facts] = Field({}, description="By the parts' references.")

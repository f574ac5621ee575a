"""The shape of `schematic.intent.json`. The JSON Schema is generated from these classes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, StrictBool, StrictFloat

from copperhead.design.circuit import BlockInstance
from copperhead.design.facts.schema import Facts
from copperhead.design.intent.conditions_schema import MAX_ENTRIES, AssemblyVariant, Conditions, Expectation
from copperhead.design.intent.faults import IntentFault, Origins
from copperhead.design.intent.note_schema import MAX_NOTES, IntentNote
from copperhead.design.schema import AnyCase, Prose, Strict, Text

MAX_PARTS = 10_000
MAX_PINS = 50_000
MAX_INSTANCES = 1_000


def _field_name(name: str) -> str:
    if name.casefold() in ("", "reference", "value", "footprint") or name in ("MPN", "LCSC"):
        raise ValueError("is not free for a field. Use the part's own key for it, or another name")
    return name


def _instance_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w +-]{0,39}", name):
        raise ValueError("is no name for an instance. Use up to 40 letters, digits, spaces, _, + and -")
    return name


def _paper(value: object) -> object:
    spelled = str(value).replace(" ", "").casefold()
    return next((paper for paper in get_args(Paper) if paper.casefold() in (spelled, f"us{spelled}")), value)


Paper = Literal[
    "A5", "A4", "A3", "A2", "A1", "A0", "A", "B", "C", "D", "E", "USLetter", "USLegal", "USLedger"
]
Side = Literal["left", "right", "top", "bottom"]
PinType = Literal[
    "input",
    "output",
    "bidirectional",
    "tri_state",
    "passive",
    "free",
    "unspecified",
    "power_in",
    "power_out",
    "open_collector",
    "open_emitter",
    "no_connect",
]


class IntentPart(Strict):
    """One component, with all its units."""

    ref: Text = Field(description="Its reference, such as R1.")
    lib_id: Text = Field(description="Library:Name of its symbol, or the name of one under `symbols`.")
    value: Text = Field(description="What the sheet and the BOM show, such as 10k.")
    footprint: Text = Field("", description="Library:Name of its footprint.")
    group: Prose = Field(description="The subsystem in whose box it is drawn.")
    mpn: Prose = Field("", description="The manufacturer's part number.")
    lcsc: Prose = Field("", description="LCSC's part number.")
    dnp: bool = Field(False, description="True if it is not to be fitted.")
    note: Prose = Field("", description="A few words to print beside it.")
    in_bom: bool | None = Field(None, description="False keeps it out of the BOM. Left out, its symbol says.")
    on_board: bool = Field(True, description="False if it has no place on the board.")
    fields: dict[Annotated[Text, AfterValidator(_field_name)], Text] = Field(
        {}, description="Further fields of its symbol, such as Manufacturer. They are not shown."
    )
    facts: Facts | None = Field(None, description="Its ratings and limits, where the library lacks them.")


class IntentNet(Strict):
    """Pins that are joined."""

    name: Text = Field("", description="Its name in KiCad's netlist. A local connection needs none.")
    pins: list[Text] = Field(description="Each REF.PIN, by number (U1.3) or by name (U1.SDA).")
    kind: Annotated[Literal["power", "ground", "signal"] | None, AnyCase] = Field(
        None, description="Left out, it follows from the pins' types and the name."
    )
    stub: bool = Field(False, description="True lets a named net have a single pin.")


class InlinePin(Strict):
    """One pin of the package."""

    number: Prose = Field(description="The number of its pad in the footprint.")
    name: Prose = Field("", description="Its name in the datasheet; ~{RESET} draws an overbar.")
    type: Annotated[PinType, AnyCase] = Field("passive", description="Its electrical type, for ERC.")
    side: Annotated[Side | None, AnyCase] = Field(None, description="Left out, it follows from the type.")


class InlineSymbol(Strict):
    """A part that no library has. It is drawn as a box and reported as unverified."""

    name: Prose = Field(description="What parts give as their `libId`.")
    pins: list[InlinePin] = Field(max_length=2_000)
    description: Prose = ""
    datasheet: Prose = Field("", description="Where the pin list was taken from.")


class Hints(Strict):
    """Preferences for the drawing. None of them changes the circuit."""

    group_order: list[Prose] = Field([], description="Groups in the order of the signal's flow.")
    paper: Annotated[Paper | None, BeforeValidator(_paper)] = None
    date: Prose = ""
    title: Prose = ""
    revision: Prose = ""
    company: Prose = ""
    comments: list[Prose] = Field([], max_length=4, description="Lines for the title block.")
    serves: dict[str, Text] = Field({}, description="A capacitor's reference, and that of the IC it serves.")
    sides: dict[str, Annotated[Literal["left", "right"], AnyCase]] = Field(
        {}, description="A connector's reference, and the side of its group that it takes."
    )


ParameterValue = StrictBool | StrictFloat | Text


class Instance(Strict):
    """One use of a block."""

    name: Annotated[Prose, AfterValidator(_instance_name)] = Field(description="Such as CH1.")
    block: Text = Field(description="The path of a .block.json file, or the name of a shipped block.")
    group: Prose = Field("", description="The subsystem that its parts are in. Left out, its name.")
    parameters: dict[Text, ParameterValue] = Field({}, alias="with", description="Values for its parameters.")
    nets: dict[Text, Text] = Field({}, description='The net that each port joins. "" leaves it open.')
    parts: dict[Text, dict[str, Any]] = Field(
        {}, description="Keys that differ in this use, such as dnp, by the block's own references."
    )


class Instances(Strict):
    instances: list[Instance] = Field([], max_length=MAX_INSTANCES)


class Intent(Strict):
    """A circuit without coordinates, from which copperhead draws a KiCad schematic."""

    schema_address: str = Field("", alias="$schema", description="For editors; copperhead ignores it.")
    version: Literal[1]
    parts: list[IntentPart] = Field(max_length=MAX_PARTS)
    nets: list[IntentNet] = []
    no_connect: list[Text] = Field([], description="Pins left open. U1.* means U1's otherwise unused pins.")
    symbols: list[InlineSymbol] = []
    instances: list[Instance] = Field([], max_length=MAX_INSTANCES, description="Uses of blocks.")
    notes: list[IntentNote] = Field([], max_length=MAX_NOTES, description="Texts and tables on the sheets.")
    hints: Hints = Hints.model_construct()
    conditions: Conditions = Conditions.model_construct()
    expect: list[Expectation] = Field([], max_length=MAX_ENTRIES)
    variants: dict[Text, AssemblyVariant] = Field({}, max_length=20, description="By name.")

    _faults: tuple[IntentFault, ...] = PrivateAttr(())
    _placed: tuple[BlockInstance, ...] = PrivateAttr(())
    _origins: Origins = PrivateAttr({})

    @property
    def placed(self) -> tuple[BlockInstance, ...]:
        """The instances whose parts and nets it holds."""
        return self._placed

    @property
    def origins(self) -> Origins:
        return self._origins

    def note_expansion(self, placed: Sequence[BlockInstance], origins: Origins) -> Intent:
        """Records what of this flat intent came from blocks, and returns it."""
        self._placed, self._origins = tuple(placed), origins
        return self

    @property
    def faults(self) -> tuple[IntentFault, ...]:
        """What had to be left out to read the file. `build_circuit` reports these along with its own."""
        return self._faults

    @classmethod
    def salvage(cls, data: dict[str, Any], faults: list[IntentFault]) -> Intent:
        """Builds an intent from the data that was valid, and records the faults of the rest."""
        intent = cls.model_validate(data)
        intent._faults = tuple(faults)
        return intent

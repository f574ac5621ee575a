"""Reads the block of each instance, nested ones too, with the instance's parameters filled in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from copperhead.design.blocks.formulas import (
    FormulaError,
    Value,
    evaluate,
    format_number,
    read_number,
    substitute,
)
from copperhead.design.blocks.schema import Block, Parameter, Parameters
from copperhead.design.blocks.shelf import BlockFile, Shelf
from copperhead.design.intent.faults import IntentError, IntentFault, Place, find_nearest, format_suggestions
from copperhead.design.intent.json_input import list_faults, load_object
from copperhead.design.intent.schematic_schema import MAX_INSTANCES, MAX_PARTS, Instance
from copperhead.design.schema import MAX_TEXT
from copperhead.errors import FormatError
from copperhead.words import join_and

Json = dict[str, Any]
MAX_DEPTH = 8


class BlockError(Exception):
    """What is wrong with one instance, or with its block."""

    def __init__(self, *problems: str) -> None:
        self.problems = problems


class RunawayError(BlockError):
    """There is no point in reading further instances."""


@dataclass(frozen=True, eq=False)
class Use:
    """One instance of a block."""

    instance: Instance
    path: str  # CH1, or CH1/Filter
    file: BlockFile
    data: Json  # the block, as this instance has it
    block: Block  # the same, validated
    children: tuple[Use, ...]

    def walk(self) -> Iterator[Use]:
        """Yields it, and then all that it holds."""
        yield self
        for child in self.children:
            yield from child.walk()


def resolve_instances(instances: Sequence[Instance], shelf: Shelf) -> list[Use]:
    """Raises IntentError with the faults of every instance."""
    resolver, uses = _Resolver(shelf), []
    faults = [IntentFault(("instances",), problem) for problem in _find_namesakes(instances)]
    for index, instance in enumerate(instances):
        try:
            uses.append(resolver.resolve(instance, "", ()))
        except BlockError as error:
            faults += [IntentFault(("instances", index), each, instance.name) for each in error.problems]
            if isinstance(error, RunawayError):
                break
    if faults:
        raise IntentError(faults)
    return uses


class _Resolver:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._instances = self._parts = 0

    def resolve(self, instance: Instance, parent: str, users: tuple[BlockFile, ...]) -> Use:
        try:
            file = self._shelf.find(instance.block, users[-1] if users else None)
        except FormatError as error:
            raise BlockError(f"In {users[-1].path}, {error}" if users else str(error)) from None
        self._refuse_runaway(file, users)
        data, block = read_block(file, instance.parameters, instance.parts)
        self._parts += len(block.parts)
        if problems := [*_check_ports(instance, block, file)]:
            raise BlockError(
                *(f"In {users[-1].path}, {instance.name}: {p}" if users else p for p in problems)
            )
        path = f"{parent}/{instance.name}" if parent else instance.name
        children = tuple(self.resolve(child, path, (*users, file)) for child in block.instances)
        return Use(instance, path, file, data, block, children)

    def _refuse_runaway(self, file: BlockFile, users: tuple[BlockFile, ...]) -> None:
        self._instances += 1
        chain = " > ".join(each.name for each in (*users, file))
        if any(user.path == file.path for user in users):
            raise BlockError(f"The block {file.name} contains itself: {chain}. Break that cycle.")
        if len(users) >= MAX_DEPTH:
            raise BlockError(
                f"Blocks nest deeper than the limit of {MAX_DEPTH}: {chain}. Merge some of them."
            )
        if self._instances > MAX_INSTANCES or self._parts > MAX_PARTS:
            raise RunawayError(
                f"Its nested blocks come to more than {MAX_INSTANCES:,} instances or {MAX_PARTS:,} parts, "
                "which is the limit. Split the design into boards."
            )


def read_block(
    file: BlockFile, given: Mapping[str, Value], overrides: Mapping[str, Json] | None = None
) -> tuple[Json, Block]:
    """Fills in a block's parameters, and validates it. Raises BlockError."""
    try:
        raw = load_object(file.text)
    except IntentError as error:
        raise BlockError(*(f"{file.path}: {fault}" for fault in error.faults)) from None
    declared = {"parameters": raw.get("parameters", {})}
    _refuse_faults(file, list_faults(Parameters, declared))
    values = _settle_parameters(Parameters.model_validate(declared).parameters, given, file)
    faults: list[IntentFault] = []
    kept = {key: raw[key] for key in ("parameters", "layout") if key in raw}
    data = {key: _fill(value, values, (key,), faults) for key, value in raw.items() if key not in kept} | kept
    _refuse_faults(file, faults or list_faults(Block, data))
    if overrides:
        data["parts"] = _override(data.get("parts", []), overrides, file)
        _refuse_faults(file, list_faults(Block, data))
    block = Block.model_validate(data)
    _refuse_faults(file, [IntentFault((), problem) for problem in _check_block(block)])
    return block.model_dump(mode="json", by_alias=True, exclude_unset=True), block


def _refuse_faults(file: BlockFile, faults: list[IntentFault]) -> None:
    if faults:
        raise BlockError(*(f"In {file.path}, {fault}" for fault in faults))


def _settle_parameters(
    declared: Mapping[str, Parameter], given: Mapping[str, Value], file: BlockFile
) -> dict[str, Value]:
    free = [name for name, parameter in declared.items() if not parameter.formula]
    problems = [
        f'{file.name} has no parameter "{name}" to set.{format_suggestions(find_nearest(name, free, 1))} '
        f"It has {join_and(free) or 'none'}."
        for name in given
        if name not in free
    ]
    values: dict[str, Value] = {}
    for name, parameter in declared.items():
        try:
            value = (
                evaluate(parameter.formula, values)
                if parameter.formula
                else given.get(name, parameter.default)
            )
        except FormulaError as error:
            raise BlockError(*problems or [f"In {file.path}, the formula of {name}: {error}"]) from None
        if value is None:
            raise BlockError(f'{file.name} needs its parameter {name}. Set it under "with".')
        values[name] = value = _spell_as_choice(value, parameter)
        if wanted := _find_range_fault(value, parameter):
            shown = format_number(value) if isinstance(value, float) else value
            fix = "Change the parameters that it follows from." if parameter.formula else "Choose another."
            problems.append(f"{name} is {shown}, and {file.name} needs it to be {wanted}. {fix}")
    if problems:
        raise BlockError(*problems)
    return values


def _spell_as_choice(value: Value, parameter: Parameter) -> Value:
    """A choice may go into a part number, so 5 and 5V both have to become the block's own 05."""
    if value in parameter.choices or (number := read_number(value)) is None:
        return value
    return next((each for each in parameter.choices if read_number(each) == number), value)


def _find_range_fault(value: Value, parameter: Parameter) -> str:
    number = read_number(value)
    if parameter.choices and value not in parameter.choices:
        return join_and([str(each) for each in parameter.choices], "or")
    low, high = parameter.min, parameter.max
    if low is None and high is None:
        return ""
    if number is not None and (low is None or number >= low) and (high is None or number <= high):
        return ""
    bounds = (("at least", low), ("at most", high))
    return " and ".join(f"{words} {format_number(bound)}" for words, bound in bounds if bound is not None)


def _fill(value: Any, parameters: Mapping[str, Value], place: Place, faults: list[IntentFault]) -> Any:
    if isinstance(value, dict):
        return {key: _fill(each, parameters, (*place, key), faults) for key, each in value.items()}
    if isinstance(value, list):
        return [_fill(each, parameters, (*place, index), faults) for index, each in enumerate(value)]
    try:
        return substitute(value, parameters) if isinstance(value, str) and len(value) <= MAX_TEXT else value
    except FormulaError as error:
        faults.append(IntentFault(place, f'"{value}": {error}'))
        return value


def _override(parts: list[Json], overrides: Mapping[str, Json], file: BlockFile) -> list[Json]:
    if unknown := sorted(overrides.keys() - {part["ref"] for part in parts}):
        raise BlockError(
            f'{file.name} has no part {join_and(unknown)}. Under "parts", use its own references.'
        )
    return [part | overrides.get(part["ref"], {}) | {"ref": part["ref"]} for part in parts]


def _check_block(block: Block) -> Iterator[str]:
    nets = {net.name for net in block.nets} | {net for each in block.instances for net in each.nets.values()}
    for port in (port for port in block.ports if port not in nets):
        meant = format_suggestions(find_nearest(port, nets, 1))
        yield f"the port {port} is no net of the block.{meant} Name a net so."
    for port in (port for port in (*block.limits, *block.optional_ports) if port not in block.ports):
        yield f'{port} has limits or is optional, but is not under "ports". Add it there.'
    refs = [part.ref for part in block.parts]
    for ref in sorted({ref for ref in refs if refs.count(ref) > 1}):
        yield f"two parts are {ref}. Give each its own reference."
    pins = [*(pin for net in block.nets for pin in net.pins), *block.no_connect]
    measured = [
        text for each in block.expect for text in (each.pin, each.returns, each.part, each.input) if text
    ]
    for text in (text for text in (*pins, *measured) if text.partition(".")[0] not in refs):
        yield f"{text} is of no part of the block. A block reaches others through ports alone."
    yield from _find_namesakes(block.instances)


def _find_namesakes(instances: Sequence[Instance]) -> Iterator[str]:
    seen: set[str] = set()
    for instance in instances:
        if instance.name.casefold() in seen:
            yield f"two instances are called {instance.name}. Give each its own name."
        seen.add(instance.name.casefold())


def _check_ports(instance: Instance, block: Block, file: BlockFile) -> Iterator[str]:
    for port in (port for port in instance.nets if port not in block.ports):
        meant = format_suggestions(find_nearest(port, block.ports, 1))
        yield f'{file.name} has no port "{port}".{meant} Its ports are {join_and(block.ports) or "none"}.'
    if missing := [port for port in block.ports if port not in (*instance.nets, *block.optional_ports)]:
        yield (
            f'"nets" lacks the port {join_and(missing)} of {file.name}. Name the net that it joins, or give '
            '"" to leave it open. A block lists those that may be left out under "optionalPorts".'
        )

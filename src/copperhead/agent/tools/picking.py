"""Choosing real parts, and pricing them."""

from __future__ import annotations

from pydantic import Field

from copperhead.agent.tools.tool import Answer, Arguments, ToolContext, tool
from copperhead.operations import pick_parts as picking
from copperhead.parts.cost import MOST_BOARDS, USUAL_BOARDS
from copperhead.project.reports import cost as pricing


class PickParts(Arguments):
    dry_run: bool = False
    """Report the choices and write nothing."""


@tool
def pick_parts(context: ToolContext, arguments: PickParts) -> Answer:
    """Choose a real part for each one that has no number, by its value, its package and the ratings that the
    circuit needs. It writes BOM.md's MPN and LCSC cells and the lock file, says what would be cheaper, and
    names each part that you have to number yourself. It needs the intent or the schematic."""
    report = picking.pick_parts(context.project, dry_run=arguments.dry_run)
    return Answer(report.as_text(), wrote=bool(report.written))


class PriceParts(Arguments):
    boards: int = Field(USUAL_BOARDS, ge=1, le=MOST_BOARDS)


@tool
def price_parts(context: ToolContext, arguments: PriceParts) -> Answer:
    """Price the parts that pick_parts has locked, with minimum quantities, attrition and JLCPCB's fees. It
    names short stock and the parts that have no price."""
    return Answer(pricing.price_parts(context.project, arguments.boards).as_text())

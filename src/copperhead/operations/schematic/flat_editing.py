"""Lets an intent with instances be edited as if it were flat."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy

from copperhead.design.blocks.folding import fold
from copperhead.design.circuit import natural_key
from copperhead.design.editing.patch import Json
from copperhead.design.editing.wiring import IntentWiring
from copperhead.errors import CopperheadError
from copperhead.kicad.library.libraries import Libraries
from copperhead.project.loading.intent import expand_intent
from copperhead.project.project import Project
from copperhead.words import join_and


class FlatIntent:
    def __init__(self, project: Project, own: Json, references: Mapping[str, str] | None = None) -> None:
        self._project, self._own = project, own
        self.expansion = expand_intent(project, own, references).expansion

    def copy(self) -> Json:
        """Gives the flat form, to be edited."""
        return deepcopy(self.expansion.data)

    def fold(self, edited: Json, libraries: Libraries) -> Json:
        """Gives the author's intent with the edits. Refuses those that only a block's file can hold."""
        if not self.expansion.instances:
            return edited
        wiring = IntentWiring(edited := deepcopy(edited), libraries)
        folded = fold(edited, self._own, self.expansion, lambda text: frozenset(wiring.resolve([text])))
        again = expand_intent(self._project, folded, self.expansion.references).expansion.data
        wanted, got = (_list_facts(IntentWiring(each, libraries)) for each in (edited, again))
        touched = {ref for refs, _ in wanted ^ got for ref in refs}
        for each in self.expansion.instances:
            if own := sorted(touched.intersection(each.parts.values()), key=natural_key):
                raise CopperheadError(
                    f"Nothing was changed: that would alter the inside of {each.path}, at "
                    f"{join_and(own, limit=6)}. Change the block {each.block} itself, or a copy of it. An "
                    "instance can only connect its ports, set parameters, and change its parts' fields."
                )
        return folded


def _list_facts(wiring: IntentWiring) -> set[tuple[frozenset[str], str]]:
    """Each part and each net, with the references that it is about."""
    parts = (
        (
            frozenset([part["ref"]]),
            repr(sorted((key, value) for key, value in part.items() if value and key != "group")),
        )
        for part in wiring.intent["parts"]
    )
    nets = (sorted(net.pins) for net in wiring.snapshot().nets)
    return {*parts, *((frozenset(pin.partition(".")[0] for pin in pins), repr(pins)) for pins in nets)}

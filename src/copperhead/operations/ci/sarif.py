"""SARIF 2.1.0: a result for each finding, and for each gate that could not run."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from copperhead.findings import Finding, Severity
from copperhead.gates.result import GateResult, GateStatus
from copperhead.operations.ci.entries import Entry, list_entries
from copperhead.operations.ci.locations import Locator
from copperhead.project.project import Project

_LEVELS = {Severity.ERROR: "error", Severity.BASELINE: "error", Severity.NOTE: "note"}


def format_sarif(project: Project, gates: Mapping[str, GateResult]) -> str:
    """Formats the gates' results, with the files named from the repository's top."""
    locator = Locator(project)
    results = [
        _build_result(key, entry, locator) for key, gate in gates.items() for entry in _list_all(key, gate)
    ]
    rules = [
        {"id": rule, "shortDescription": {"text": rule.replace("/", ": ", 1).replace("_", " ")}}
        for rule in sorted({result["ruleId"] for result in results})
    ]
    unjudged = [
        {"level": "error" if gate.failure else "note", "message": _word(f"{gate.name}: {gate.headline}")}
        for gate in gates.values()
        if gate.failure or gate.skipped
    ]
    all_ran = not any(gate.failure for gate in gates.values())
    run = {
        "tool": {"driver": {"name": "copperhead", "version": version("copperhead-eda"), "rules": rules}},
        "invocations": [{"executionSuccessful": all_ran, "toolExecutionNotifications": unjudged}],
        "results": results,
        "properties": {"gates": {key: gate.status for key, gate in gates.items()}},
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _list_all(key: str, gate: GateResult) -> Iterator[Entry]:
    if gate.failure:  # a viewer that shows only results would otherwise show a clean design
        yield Entry(Finding(GateStatus.NOT_RUN, f"{gate.name} {gate.headline}"), f"{key}-{gate.status}")
    yield from list_entries(key, gate)


def _build_result(key: str, entry: Entry, locator: Locator) -> dict[str, Any]:
    found = entry.finding
    suppression = {"kind": "external", "status": "accepted", "justification": entry.excuse}
    result: dict[str, Any] = {
        "ruleId": f"{key}/{found.kind}",
        "level": _LEVELS.get(found.severity, "warning"),
        "message": _word(f"{found.detail} [{found.id}]" if found.id else found.detail),
        "partialFingerprints": {"copperheadFinding/v1": entry.fingerprint},
        "suppressions": [suppression] if entry.excuse else [],
    }
    if place := locator.locate(key, found):
        uri = quote(locator.name_in_repository(place.file), errors="surrogateescape")
        region = {"region": {"startLine": place.line}} if place.line else {}
        result["locations"] = [{"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}]
    return result


def _word(text: str) -> dict[str, str]:
    """In a message, `{0}` would be a placeholder and `[a](b)` a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}

"""JUnit XML: a suite for each gate, with a case for its verdict and one for each finding but warnings."""

from __future__ import annotations

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from copperhead.findings import Severity
from copperhead.gates.result import GateResult, GateStatus
from copperhead.operations.ci.entries import list_entries

_OUTCOMES = {GateStatus.FAILED: "failure", GateStatus.NOT_RUN: "error", GateStatus.SKIPPED: "skipped"}
_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
# XML 1.0 has no way to write these, not even as a character reference.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def format_junit(gates: Mapping[str, GateResult]) -> str:
    """Formats the gates' results. Only a gate that ran and passed is a passed case."""
    top = Element("testsuites", name="copperhead check")
    top.extend([_build_suite(key, result) for key, result in gates.items()])
    for group in (top, *top):
        group.attrib |= {name: str(len(group.findall(f".//{tag}"))) for name, tag in _COUNTED.items()}
    indent(top)
    text = _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], tostring(top, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _build_suite(key: str, result: GateResult) -> Element:
    suite = Element("testsuite", name=key)

    def add_case(name: str, outcome: str, message: str, text: str) -> None:
        case = SubElement(suite, "testcase", classname=f"copperhead.{key}", name=name)
        SubElement(case, outcome, {} if outcome == "system-out" else {"message": message}).text = text

    add_case(result.name, _OUTCOMES.get(result.status, "system-out"), result.headline, result.as_text())
    for entry in list_entries(key, result):
        found = entry.finding
        if found.severity != Severity.WARNING:
            outcome = "failure" if found.severity == Severity.ERROR else "skipped"
            add_case(f"{found.kind} [{entry.fingerprint}]", outcome, entry.excuse or found.detail, str(found))
    return suite

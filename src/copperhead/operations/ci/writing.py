"""`check --junit` and `--sarif`: runs the check, and writes the reports whatever it finds."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from copperhead.errors import CopperheadError, SetupError
from copperhead.gates.check import CheckReport, check
from copperhead.gates.result import GateResult
from copperhead.operations.ci.junit import format_junit
from copperhead.operations.ci.sarif import format_sarif
from copperhead.project.project import Project
from copperhead.project.storage import files


def check_and_report(project: Project, *, junit: Path | None, sarif: Path | None) -> CheckReport:
    """Runs `check`. If it cannot start, the reports say so, and no earlier pass stays in their place."""
    if junit and sarif and junit.resolve() == sarif.resolve():
        raise SetupError(f"--junit and --sarif both name {junit}. Give each a file of its own.")
    _refuse_other_file(junit, "--junit", b"<testsuite", "check.xml")
    _refuse_other_file(sarif, "--sarif", b'"runs"', "check.sarif")

    def write(gates: Mapping[str, GateResult]) -> None:
        if junit:
            _write(junit, format_junit(gates))
        if sarif:
            _write(sarif, format_sarif(project, gates))

    try:
        report = check(project)
    except CopperheadError as error:
        write({"check": GateResult("check", failure=error)})
        raise
    write(report.gates)
    return report


def _refuse_other_file(path: Path | None, flag: str, sign: bytes, example: str) -> None:
    """A slip of the shell's completion must not cost a design file."""
    if path is None:
        return
    advice = f"Give {flag} the name of a file, such as {example}."
    if str(path).startswith("-") or (path.exists() and not path.is_file()):
        raise SetupError(f"{path} cannot hold a report. {advice}")
    if path.exists() and (content := path.read_bytes()) and sign not in content:
        raise SetupError(f"{path} exists and is no such report, so it is left as it is. {advice}")


def _write(path: Path, text: str) -> None:
    try:
        files.write_atomic(path.resolve(), text)
    except CopperheadError as error:
        raise SetupError(str(error)) from None  # exit status 1 would blame the design

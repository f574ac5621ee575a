"""What is installed, and how to get the rest. It contacts no model."""

from __future__ import annotations

import platform
import shutil
from collections.abc import Callable
from typing import NamedTuple

from copperhead.agent.choice import choose_model
from copperhead.errors import CopperheadError, SetupError
from copperhead.kicad import install
from copperhead.kicad.cli import kicad_cli
from copperhead.kicad.cli.zone_filling import find_filler
from copperhead.kicad.install import Kind
from copperhead.operations.catalogues import describe_source, require_catalogue
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.project import Project
from copperhead.simulation.ngspice import Ngspice


class Diagnosis(NamedTuple):
    name: str
    ok: bool
    required: bool
    detail: str

    def __str__(self) -> str:
        mark = "ok" if self.ok else "MISSING" if self.required else "note"
        return f"{mark:<8}{self.name:<12}{self.detail}"


def run_diagnoses(project: Project) -> list[Diagnosis]:
    """Probes each prerequisite."""
    return [
        _probe("python", platform.python_version),
        _probe("kicad-cli", lambda: f"{kicad_cli.read_version()} ({' '.join(install.find_command())})"),
        _probe("symbols", lambda: _stock("symbols")),
        _probe("footprints", lambda: _stock("footprints")),
        _probe("zone filler", _zone_filler, required=False),
        _probe("ngspice", _ngspice, required=False),
        _probe("catalogue", _catalogue, required=False),
        _probe("git", _git),
        _probe("project", lambda: _project(project)),
        _probe("model", lambda: _model(project), required=False),
    ]


def _probe(name: str, look: Callable[[], str], *, required: bool = True) -> Diagnosis:
    try:
        return Diagnosis(name, True, required, look())
    except CopperheadError as error:
        return Diagnosis(name, False, required, str(error))


def _stock(kind: Kind) -> str:
    folder = install.find_stock_folder(kind)
    if folder is None or not any(folder.iterdir()):
        raise SetupError(
            f"KiCad's {kind} were not found. {install.HOW_TO_GET}, or set {install.SHARE_VARIABLE} to the "
            f"folder that holds `{kind}`."
        )
    return str(folder)


def _zone_filler() -> str:
    try:
        return f"KiCad's ({find_filler().name}) for your pours, and copperhead's for its own"
    except SetupError as error:
        raise SetupError(f"copperhead's fills your pours too: {error}") from None


def _ngspice() -> str:
    with Ngspice() as ngspice:
        return ngspice.read_version()


def _catalogue() -> str:
    return "; ".join(map(describe_source, require_catalogue().sources))


def _git() -> str:
    if found := shutil.which("git"):
        return found
    raise SetupError(
        "git was not found, and `create` commits with it. Get it from https://git-scm.com/downloads."
    )


def _project(project: Project) -> str:
    if not project.config_file.exists():
        return "none in this folder; `copperhead create --brief FILE` or `copperhead demo` starts one"
    libraries = ProjectLibraries(project)
    own = [
        found
        for found in libraries.listed("symbols") + libraries.listed("footprints")
        if found.scope == "project"
    ]
    if broken := [
        f"The library {found.nickname} cannot be used: {found.problem}." for found in own if found.problem
    ]:
        raise SetupError(" ".join(broken))
    return f"{project.root}, with the schematic {project.relative(project.schematic)}"


def _model(project: Project) -> str:
    config = project.config
    choice = choose_model(
        None, configured=config.model, base_url=config.base_url, key_variable=config.api_key_env
    )
    if choice is None:
        raise SetupError(
            "None is chosen, so `create` does what needs no author and prints the instructions for the rest. "
            "Choose one with --model or COPPERHEAD_MODEL."
        )
    key = f"its key in {choice.key_variable}" if choice.read_key() else "no key"
    return f"{choice}, with {key} (not contacted)"

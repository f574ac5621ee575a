"""Designs that are taken through all eight stages once in a test session. Tests get copies of them."""

import os
import shutil

from filelock import FileLock
from support.indicator import git
from support.projects import EXAMPLES, blinker, run_json, write_files, write_project

from copperhead.kicad.sexpr import Node, dump, parse
from copperhead.project.project import Project

DOCUMENTS = {
    "brief.md": "A microcontroller that blinks an LED.\n",
    "docs/SPEC.md": "# Blinker\n\n## Budgets\n\n- Supply: 5 V\n",
    "docs/DEVPLAN.md": "# Plan\n\n## Bring-up\n\n1. Apply 5 V to J1 and watch D1.\n",
}


def finished_copy(tmp_path_factory, example=None):
    """Of a packaged example, or else of a small design with a microcontroller."""
    base = tmp_path_factory.getbasetemp()
    original = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"finished-{example}"
    with FileLock(original.with_suffix(".lock")):
        if not original.exists():
            _create(tmp_path_factory.mktemp("creating"), example).rename(original)
    return Project(shutil.copytree(original, tmp_path_factory.mktemp("copy") / "project"))


def rip_up(project):
    top = parse(project.board.read_text())
    project.board.write_text(dump(Node(item for item in top if item[0] not in ("segment", "arc"))))


def _create(folder, example):
    if example:
        shutil.copytree(EXAMPLES / example, folder, dirs_exist_ok=True)
    else:
        write_project(folder, blinker())
        write_files(folder, DOCUMENTS)
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(folder, *words)
    status, answer = run_json(folder, "create")
    assert status == 0, answer
    return folder

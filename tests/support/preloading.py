"""Makes each `kicad-cli pcb` command a quarter quicker on Linux. The program and its work are the same.

Half of a small board's DRC is the dynamic linker, which searches a hundred other libraries for each symbol
of OpenCASCADE. Libraries that are preloaded are searched first.
"""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from copperhead.kicad.cli.watchdog import run_supervised


def run_preloaded(command, leftovers, *, env, **options):
    if command[1] == "pcb" and (libraries := _list_opencascade(Path(command[0]))):
        env = {"LD_PRELOAD": " ".join(libraries), **env}
    return run_supervised(command, leftovers, env=env, **options)


@cache
def _list_opencascade(program):
    """Lists none for a launcher or a test's stand-in."""
    module = program.with_name("_pcbnew.kiface")
    if program.name != "kicad-cli" or not module.is_file() or not shutil.which("ldd"):
        return []
    return re.findall(
        r"libTK\S+ => (/\S+)", subprocess.run(["ldd", module], capture_output=True, text=True).stdout
    )

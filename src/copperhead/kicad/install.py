"""Finds KiCad on this machine: its command, its stock libraries and the user's settings."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Literal

from copperhead.errors import SetupError

Kind = Literal["symbols", "footprints"]

OLDEST = 8
CLI_VARIABLE = "COPPERHEAD_KICAD_CLI"
SHARE_VARIABLE = "COPPERHEAD_KICAD_SHARE"
HOW_TO_GET = (
    f"Install KiCad {OLDEST} or newer with its libraries from https://www.kicad.org/download/ "
    "(on Debian 12, from bookworm-backports)"
)
NGSPICE_VARIABLE = "COPPERHEAD_NGSPICE"
HOW_TO_GET_NGSPICE = (
    f"It comes with KiCad (on Debian, as libngspice0). Install it, or set {NGSPICE_VARIABLE} to its path"
)

_FLATPAK_ID = "org.kicad.KiCad"
_SYSTEM_FLATPAKS = Path("/var/lib/flatpak")
_APPLICATIONS = Path("/Applications")
_SHARED_FOLDERS = (Path("/usr/share/kicad"), Path("/usr/local/share/kicad"))
_DIR_VARIABLE = {"symbols": "SYMBOL_DIR", "footprints": "FOOTPRINT_DIR"}


def find_command() -> list[str]:
    """Finds the words that start kicad-cli."""
    if found := _program():
        return [str(found)]
    if chosen := os.environ.get(CLI_VARIABLE):
        raise SetupError(f"{CLI_VARIABLE} is {chosen}, which is no program. Set it to the path of kicad-cli.")
    if _uses_flatpak():
        # The sandbox would hide the reports' temporary folder, and a project outside the home folder.
        shown = [f"--filesystem={place}" for place in ("host", tempfile.gettempdir())]
        return ["flatpak", "run", *shown, "--command=kicad-cli", _FLATPAK_ID]
    raise SetupError(f"kicad-cli was not found. {HOW_TO_GET}, or set {CLI_VARIABLE} to its path.")


def find_python_command() -> list[str]:
    """Finds the words that start the Python which KiCad's own modules were built for, if there is one."""
    if not (program := _program()):
        return [word.replace("=kicad-cli", "=python3") for word in find_command()]
    folder = program.resolve().parent
    places = "python3", "python.exe", "../Frameworks/Python.framework/Versions/Current/bin/python3"
    return [str(folder / place) for place in places if (folder / place).is_file()][:1]


def find_ngspice() -> str:
    """Finds the ngspice library beside KiCad, or else gives its name for the system's loader."""
    if chosen := os.environ.get(NGSPICE_VARIABLE):
        return str(Path(chosen).expanduser().absolute())
    name = {"darwin": "libngspice.0.dylib", "win32": "libngspice-0.dll"}.get(sys.platform, "libngspice.so.0")
    prefixes = [home / "app" / _FLATPAK_ID / "current/active/files" for home in _flatpak_homes()]
    if program := _program():
        prefixes = [program.resolve().parent.parent]
    folders = ("bin", "Frameworks", "PlugIns/sim", "lib", "lib64")
    places = (
        prefix / folder / each for prefix in prefixes for folder in folders for each in (name, "ngspice.dll")
    )
    return next((str(place) for place in places if place.is_file()), name)


def find_stock_folder(kind: Kind) -> Path | None:
    """Finds the folder of KiCad's own libraries, or None if they are not installed."""
    pattern = re.compile(rf"KICAD(\d+)_{_DIR_VARIABLE[kind]}")
    chosen = {
        int(match[1]): Path(os.environ[name]) for name in os.environ if (match := pattern.fullmatch(name))
    }
    if not os.environ.get(SHARE_VARIABLE):
        for major in sorted(chosen, reverse=True):
            if major >= OLDEST and chosen[major].is_absolute() and chosen[major].is_dir():
                return chosen[major]
    return next((share / kind for share in _share_folders(kind) if (share / kind).is_dir()), None)


def find_demos_folder() -> Path | None:
    """Finds KiCad's demo projects, if they are installed."""
    return next((share / "demos" for share in _share_folders("demos") if (share / "demos").is_dir()), None)


def find_settings_folder() -> Path | None:
    """Finds the folder with the user's library tables, or None if this user has never run KiCad."""
    folders = list_settings_folders()
    if len(folders) > 1:
        own = [folder for folder in folders if folder.name.startswith(f"{_stock_major()}.")]
        folders = own or folders
    return folders[0] if folders else None


def list_settings_folders() -> list[Path]:
    """Lists the settings folder of each release that this user has run, the newest first."""
    return _newest_first(list(find_settings_home().glob("[0-9]*.[0-9]*")))


def find_third_party_folder() -> Path:
    """Finds where KiCad's package manager puts libraries unless it is told otherwise."""
    settings = find_settings_folder()
    name = "KiCad" if sys.platform in ("darwin", "win32") else "kicad"
    return _documents_home() / name / (settings.name if settings else "") / "3rdparty"


def _program() -> Path | None:
    if chosen := os.environ.get(CLI_VARIABLE):
        found = shutil.which(os.path.expanduser(chosen))
        return Path(found).absolute() if found else None
    if found := shutil.which("kicad-cli"):
        return Path(found).absolute()
    return next((path for path in _usual_programs() if path.is_file()), None)


def _usual_programs() -> list[Path]:
    """The installers for macOS and Windows leave kicad-cli off the PATH."""
    platform: str = sys.platform
    if platform == "darwin":
        inside = "KiCad/KiCad.app/Contents/MacOS/kicad-cli"
        return [_APPLICATIONS / inside, Path.home() / "Applications" / inside]
    if platform == "win32":
        homes = [Path(os.environ.get("PROGRAMFILES", r"C:\Program Files"))]
        homes += [Path(local) / "Programs" for local in [os.environ.get("LOCALAPPDATA")] if local]
        versions = _newest_first([folder for home in homes for folder in home.glob("KiCad/[0-9]*")])
        return [folder / "bin" / "kicad-cli.exe" for folder in versions]
    return []


def _flatpak_homes() -> list[Path]:
    return [Path.home() / ".local/share/flatpak", _SYSTEM_FLATPAKS]


def _uses_flatpak() -> bool:
    return _program() is None and any((home / "app" / _FLATPAK_ID).is_dir() for home in _flatpak_homes())


def _share_folders(kind: str) -> list[Path]:
    """Where `kind` may lie, the places beside the kicad-cli in use first."""
    if chosen := os.environ.get(SHARE_VARIABLE):
        return [Path(chosen).expanduser().absolute()]
    folders = []
    if program := _program():
        prefix = program.resolve().parent.parent
        folders += [prefix / "share" / "kicad", prefix / "SharedSupport"]
    elif _uses_flatpak():
        runtime = f"runtime/{_FLATPAK_ID}.Library.{kind.title()}/*/stable/active/files"
        folders += [found for home in _flatpak_homes() for found in sorted(home.glob(runtime))]
    return [*folders, *_SHARED_FOLDERS]


def find_settings_home() -> Path:
    """Finds the folder that holds the settings of every release."""
    platform: str = sys.platform
    if chosen := os.environ.get("KICAD_CONFIG_HOME"):
        return Path(chosen)
    if platform == "darwin":
        return Path.home() / "Library/Preferences/kicad"
    if platform == "win32":
        return Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming") / "kicad"
    if _uses_flatpak():
        return Path.home() / ".var/app" / _FLATPAK_ID / "config/kicad"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "kicad"


def _documents_home() -> Path:
    import platformdirs  # the bootstrap uses this module before any package is installed

    if chosen := os.environ.get("KICAD_DOCUMENTS_HOME"):
        return Path(chosen)
    if sys.platform in ("darwin", "win32"):
        return platformdirs.user_documents_path()  # OneDrive moves it
    if _uses_flatpak():
        return Path.home() / ".var/app" / _FLATPAK_ID / "data"
    return platformdirs.user_data_path()


def _stock_major() -> str:
    """KiCad's major version as its default table spells it, which is far quicker than asking kicad-cli."""
    symbols = find_stock_folder("symbols")
    if not symbols or not (table := symbols.parent / "template" / "sym-lib-table").is_file():
        return ""
    return match[1].decode() if (match := re.search(rb"KICAD(\d+)_", table.read_bytes())) else ""


def _newest_first(folders: list[Path]) -> list[Path]:
    return sorted(folders, key=lambda path: [*map(int, re.findall(r"\d+", path.name))], reverse=True)

"""KiCad 10's kicad-cli saves a file of view settings beside whatever it reads. We leave none behind."""

from __future__ import annotations

import contextlib
import threading
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

_lock = threading.Lock()
_readers: Counter[Path] = Counter()
_unasked: set[Path] = set()


@contextlib.contextmanager
def none_beside(source: Path) -> Iterator[None]:
    """Several runs may read one project at once. The last to end tidies up."""
    settings = source.absolute().with_suffix(".kicad_prl")
    with _lock:
        if not settings.exists():
            _unasked.add(settings)
        _readers[settings] += 1
    try:
        yield
    finally:
        with _lock, contextlib.suppress(OSError):
            _readers[settings] -= 1
            if not _readers[settings] and settings in _unasked:
                _unasked.remove(settings)
                settings.unlink()

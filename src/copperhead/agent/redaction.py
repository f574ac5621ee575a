"""Keeps keys out of everything that is stored or shown."""

from __future__ import annotations

import os
import re

from copperhead.agent.choice import KEY_VARIABLES

_HIDDEN = "[redacted]"
# Local servers take stand-ins such as "x" or "ollama", which would blank out ordinary words.
_SHORTEST_KEY = 8
# Providers quote a refused key with its middle starred out, and a server's address may carry a password.
_KEY_SHAPES = re.compile(r"\bsk-[\w*-]{16,}|(?<=://)[^/\s@\"]+:[^/\s@\"]+(?=@)")


class Redactor:
    def __init__(self, *key_variables: str | None) -> None:
        names = [*KEY_VARIABLES.values(), *filter(None, key_variables)]
        keys = (os.environ.get(name, "").strip() for name in names)
        self._keys = sorted((key for key in keys if len(key) >= _SHORTEST_KEY), key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, _HIDDEN)
        return _KEY_SHAPES.sub(_HIDDEN, text)

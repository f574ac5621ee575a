"""Keeps a user's text from being read as KiCad's variables or escapes."""

import re

_BREAK = "\u200b"  # has no width, and parts the characters that KiCad would read together
SOFT_BREAK = f"{_BREAK}\n"  # where a line was wrapped, and its author did not end it
_VARIABLE = re.compile(r"(?<=\$)(?=\{)")
_ESCAPE_WORDS = "slash|backslash|space|dblquote|quote|brace|dollar|lt|gt|bar|colon|comma|tab|return"
_ESCAPE = re.compile(rf"(?<=\{{)(?=(?:{_ESCAPE_WORDS})\}})")


def escape_text(text: str) -> str:
    """Escapes text for a field, a caption or the title block. Overbars, such as `~{RESET}`, still work."""
    return _ESCAPE.sub(_BREAK, _VARIABLE.sub(_BREAK, text))


def escape_net_name(name: str) -> str:
    """Spells a net's name for a label or a power symbol."""
    return escape_text(name).replace("/", "{slash}")


def unescape_text(text: str) -> str:
    """Undoes `literal` and `net_text` on text that is read back from a sheet or a netlist."""
    return text.replace("{slash}", "/").replace(_BREAK, "")


def normalise_pin_name(name: str) -> str:
    """Drops letter case and the markup of overbars, subscripts and superscripts from a pin's name."""
    return re.sub(r"[~_^]\{([^{}]*)\}", r"\1", unescape_text(name)).strip().casefold()

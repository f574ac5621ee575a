"""Reads the short forms of `copperhead edit`, such as `R3.value=4k7`, as one patch. Their order is free."""

from __future__ import annotations

import re
from collections.abc import Sequence

from copperhead.design.editing.patch import Json, NetChange, Patch
from copperhead.design.editing.wiring import IntentWiring
from copperhead.design.intent.faults import find_nearest, format_suggestions
from copperhead.errors import CopperheadError, SetupError
from copperhead.kicad.library.libraries import Libraries
from copperhead.words import indent, join_and

_FORM = re.compile(
    r"(?P<verb>remove):(?P<gone>[^=]+)|(?:(?P<doing>add|rename|note):(?P<what>[^=]+)"
    r"|(?P<owner>[^.=:]+)\.(?P<key>[^=]+))=(?P<text>.*)",
    re.DOTALL,
)
_TEXTS = ("value", "footprint", "mpn", "lcsc", "note", "group", "libId")
_FLAGS = ("dnp", "inBom", "onBoard")
_KEYS = {key.casefold(): key for key in (*_TEXTS, *_FLAGS)} | {"symbol": "libId"}
_HINTS = ("title", "revision", "date", "company", "paper")
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_OPEN = ("", "NC")


def check_syntax(forms: Sequence[str]) -> None:
    """Raises SetupError for words that are no form, or that set one thing twice."""
    if wrong := [f'"{form}"' for form in forms if not _FORM.fullmatch(form)]:
        raise SetupError(
            f"{join_and(wrong)} cannot be read as a change. Write such forms as R3.value=4k7, U1.SDA=NET, "
            "add:R9=Device:R, remove:R9 or rename:OLD=NEW, or one patch. `copperhead edit --help` has all."
        )
    targets = [form.partition("=")[0] for form in dict.fromkeys(forms) if not form.startswith("note:")]
    if twice := next((target for target in targets if targets.count(target) > 1), None):
        raise SetupError(f"{twice} is given twice. Keep one of them.")


def read_forms(forms: Sequence[str], intent: Json, libraries: Libraries) -> Patch:
    """Makes the patch for this intent. Raises CopperheadError with the faults of all forms."""
    check_syntax(forms)
    reader = _Reader(intent, libraries)
    found = [match for form in dict.fromkeys(forms) if (match := _FORM.fullmatch(form))]
    # A form about a part can only be read once all parts are there, and a pin once its symbol is known.
    for step in (reader.read_verb, reader.read_key, reader.read_pin):
        faults = [f"{match[0]}: {fault}" for match in found if (fault := step(match))]
        if faults:
            raise CopperheadError("\n".join(["The change cannot be made:", *indent(faults)]))
    return reader.finish()


class _Reader:
    """Each `read_` method passes over the forms of the others, and gives a fault in words or nothing."""

    def __init__(self, intent: Json, libraries: Libraries) -> None:
        self._intent, self._libraries = intent, libraries
        self._old: dict[str, Json] = {part["ref"]: part for part in intent["parts"]}
        self._changes: dict[str, Json] = {}
        self._added: list[str] = []
        self._moves: dict[str, str] = {}  # an endpoint, and the net or the pin that it goes to
        self._patch = Patch.model_validate({})
        self._wired: IntentWiring | None = None

    def read_verb(self, form: re.Match[str]) -> str:
        verb, what, text = form["verb"] or form["doing"], form["gone"] or form["what"], form["text"]
        if verb == "remove":
            if not (ref := _find(what, [*self._old])):
                return self._explain_unknown(what)
            self._patch.remove_parts.append(ref)
        elif verb == "add":
            if _find(what, [*self._old]):
                return f"there is a part {what} already. Take a free reference, or set {what}.symbol."
            like = self._old.get(_find(text, [*self._old]), {"libId": text})
            copied: dict[str, object] = {
                key: like[key] for key in ("libId", "value", "footprint") if key in like
            }
            if "ref" in like:  # a part with no footprint, as in a simulation, is copied with none
                copied.setdefault("footprint", None)
            self._changes[what] = {"ref": what, **copied}
            self._added.append(what)
        elif verb == "rename":
            self._patch.rename_nets[what] = text
        elif verb == "note":
            self._patch.notes.append({"group": what, "text": text})
        return ""

    def read_key(self, form: re.Match[str]) -> str:
        owner, key, text = form["owner"], form["key"], form["text"]
        if owner == "hints":
            self._patch.hints[key] = text or None
            return "" if key in _HINTS else f"a form sets only {join_and(_HINTS)}. Use a patch for the rest."
        if owner and not self._find_ref(owner):
            return self._explain_unknown(owner)
        if not owner or not _is_key(key):
            return ""
        ref = self._find_ref(owner)
        change = self._changes.setdefault(ref, {"ref": ref})
        if key.casefold() not in _KEYS:
            fields = change.setdefault("fields", dict(self._old.get(ref, {}).get("fields", {})))
            name = _find(key.partition(".")[2], [*fields]) or key.partition(".")[2]
            fields[name] = text
            change["fields"] = {each: words for each, words in fields.items() if words or each != name}
        elif (key := _KEYS[key.casefold()]) in _FLAGS:
            change[key] = _TRUTHS.get(text.casefold())
            return "write true or false." if change[key] is None else ""
        elif not text and key in ("value", "group", "libId"):
            return "it cannot be empty."
        else:
            change[key] = text or None
        return ""

    def read_pin(self, form: re.Match[str]) -> str:
        if form["doing"] == "add":
            return self._complete(self._changes[form["what"]])
        if form["owner"] in (None, "hints") or _is_key(form["key"]):
            return ""
        pin, text = f"{self._find_ref(form['owner'])}.{form['key']}", form["text"]
        if form["key"] == "*" and text in _OPEN:
            self._moves[pin] = text
            return ""
        if self._is_pin(text):
            text = f"{self._find_ref(text.partition('.')[0])}.{text.partition('.')[2]}"
        self._moves[pin] = text
        return self._check_pin(pin) or (self._check_pin(text) if self._is_pin(text) else "")

    def finish(self) -> Patch:
        joined: dict[str, list[str]] = {}
        for pin in self._moves:
            joined.setdefault(self._follow(pin), []).append(pin)
        for target, pins in joined.items():
            if target in _OPEN:
                self._patch.no_connect += pins
            elif self._is_pin(target):
                self._patch.nets.append(NetChange(pins=[target, *pins]))
            elif len(pins) > 1 or self._is_net(target):
                self._patch.nets.append(NetChange(name=target, pins=pins))
            else:
                raise CopperheadError(
                    f"{pins[0]}={target}: there is no net {target}.{self._wiring.suggest_net(target)} "
                    f"A new net needs two pins. To name the pin's own net, write rename:{pins[0]}={target}."
                )
        self._patch.parts = list(self._changes.values())
        return self._patch

    @property
    def _wiring(self) -> IntentWiring:
        if self._wired is None:
            parts = [self._old.get(ref, {}) | self._changes.get(ref, {}) for ref in self._old | self._changes]
            self._wired = IntentWiring({"nets": [], **self._intent, "parts": parts}, self._libraries)
        return self._wired

    def _complete(self, part: Json) -> str:
        ref = part["ref"]
        if "value" not in part:
            return f"it needs a value. Add {ref}.value=…"
        if "footprint" not in part and part.get("onBoard", True) and ref in self._wiring.pinouts.of:
            if not (own := self._wiring.pinouts.of[ref].symbol.properties.get("Footprint")):
                return f"it needs a footprint. Add {ref}.footprint=…, or copy a part, as in add:R9=R1."
            part["footprint"] = own
        return ""

    def _follow(self, pin: str) -> str:
        """A pin that joins another goes where that one goes. Pins that name each other meet at the least."""
        path = [pin]
        while self._is_pin(path[-1]) and (onward := self._find_move(path[-1])) is not None:
            if onward in path:
                return min(path[path.index(onward) :])
            path.append(onward)
        return path[-1] if len(path) > 1 else self._moves[pin]

    def _find_move(self, endpoint: str) -> str | None:
        pins = self._wiring.resolve([endpoint])
        return next((to for pin, to in self._moves.items() if self._wiring.resolve([pin]) == pins), None)

    def _is_net(self, name: str) -> bool:
        renamed = self._patch.rename_nets
        return name in renamed.values() or (name not in renamed and bool(self._wiring.find_named(name)))

    def _is_pin(self, text: str) -> bool:
        return "." in text and bool(self._find_ref(text.partition(".")[0])) and not self._is_net(text)

    def _check_pin(self, endpoint: str) -> str:
        ref, _, word = endpoint.partition(".")
        if not (pinout := self._wiring.pinouts.of.get(ref)) or pinout.find_pins(word):
            return ""
        keys = format_suggestions(find_nearest(word, _KEYS.values(), 1))
        return f'{ref} has no pin or key "{word}".{keys} {pinout.suggest_pins(word)}'

    def _find_ref(self, word: str) -> str:
        return _find(word, [ref for ref in (*self._old, *self._added) if ref not in self._patch.remove_parts])

    def _explain_unknown(self, ref: str) -> str:
        if _find(ref, self._patch.remove_parts):
            return f"{ref} is removed by this very change."
        meant = format_suggestions(find_nearest(ref, self._old))
        return f"there is no part {ref}.{meant} A new one starts with add:{ref}=LIBRARY:SYMBOL."


def _is_key(word: str) -> bool:
    return word.casefold() in _KEYS or word.casefold().startswith("fields.")


def _find(word: str, names: list[str]) -> str:
    return word if word in names else next((name for name in names if name.casefold() == word.casefold()), "")

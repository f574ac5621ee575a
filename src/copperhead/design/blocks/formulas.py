"""Works out a block's formulas. They are parsed and walked, never run."""

from __future__ import annotations

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import partial

from copperhead.design.analysis.parts.values import parse_quantity
from copperhead.design.facts.figure import format_quantity
from copperhead.design.intent.faults import find_nearest, format_suggestions

Value = str | float | bool

# IEC 60063. From E48 on, the values are the series' roots of ten to three digits, with one exception.
_E24 = (10, 11, 12, 13, 15, 16, 18, 20, 22, 24, 27, 30, 33, 36, 39, 43, 47, 51, 56, 62, 68, 75, 82, 91)
_E192 = tuple(920 if step == 185 else round(100 * 10 ** (step / 192)) for step in range(192))
_SERIES = {size: [value / 10 for value in _E24[:: 24 // size]] for size in (3, 6, 12, 24)}
_SERIES |= {size: [value / 100 for value in _E192[:: 192 // size]] for size in (48, 96, 192)}

_PLACEHOLDER = re.compile(r"\$?\$\{([^{}]*)\}")
_WORD = re.compile(r"(?P<number>\d*\.?\d+[eE][-+]?\d+(?!\w)|[\d.][\w.]*)|[^\W\d]\w*")
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


class FormulaError(ValueError):
    """Its text is a sentence about the formula."""


def round_to_series(size: int, amount: float) -> float:
    """Gives the value of an E series that is nearest in ratio."""
    if amount <= 0:
        raise FormulaError(f"E{size} needs an amount above zero, and gets {amount:g}.")
    decade = math.floor(math.log10(amount))
    nearest = min([*_SERIES[size], 10], key=lambda value: abs(math.log10(value / amount) + decade))
    return float(f"{nearest}e{decade}")


_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{f"e{size}": partial(round_to_series, size) for size in _SERIES},
    **{"min": min, "max": max, "abs": abs, "round": round, "sqrt": math.sqrt, "number": float},
    **{"ln": math.log, "log10": math.log10},
}


def read_number(value: Value) -> float | None:
    """Reads a parameter's value as a number, if it is one: 3.3, 4k7, -5V."""
    if not isinstance(value, str):
        return float(value)
    text = value.strip()
    if re.fullmatch(r"-?\d*\.?\d+[eE][-+]?\d{1,3}", text):
        return float(text)
    found = parse_quantity(text.removeprefix("-"))
    return None if found is None else float(found.amount) * (-1 if text.startswith("-") else 1)


def format_number(amount: float) -> str:
    """Spells an amount as a part's value is: 31.6k, 100n, 3.3."""
    if 0.1 <= abs(amount) < 1000:
        return f"{amount:.4g}"
    return format_quantity(amount, "F").replace(" ", "").replace("µ", "u").removesuffix("F")


def evaluate(formula: str, parameters: Mapping[str, Value]) -> float:
    """Works out a formula. Raises FormulaError."""
    words: list[re.Match[str]] = []

    def stand_in(match: re.Match[str]) -> str:  # so that 4k7 and a name such as `in` can be parsed
        words.append(match)
        return f" w{len(words) - 1} "

    def read(name: ast.expr) -> re.Match[str]:
        if not isinstance(name, ast.Name):
            raise SyntaxError
        return words[int(name.id[1:])]

    def walk(item: ast.expr) -> float:
        if isinstance(item, ast.BinOp) and type(item.op) in _OPERATORS:
            return _OPERATORS[type(item.op)](walk(item.left), walk(item.right))
        if isinstance(item, ast.UnaryOp) and isinstance(item.op, ast.USub | ast.UAdd):
            return -walk(item.operand) if isinstance(item.op, ast.USub) else walk(item.operand)
        if isinstance(item, ast.Call) and not item.keywords:
            return float(_find_function(read(item.func)[0])(*map(walk, item.args)))
        return _read_word(read(item), parameters)

    try:
        result = walk(ast.parse(_WORD.sub(stand_in, formula).replace("^", "**").strip(), mode="eval").body)
    except FormulaError:
        raise
    except (SyntaxError, TypeError, IndexError, RecursionError, MemoryError):
        raise FormulaError(
            "It is no formula. Write numbers, parameters, + - * / ^, brackets and functions such as E96()."
        ) from None
    except (ArithmeticError, ValueError):
        result = math.nan
    if not math.isfinite(result):
        raise FormulaError("It has no result with these parameters, as when it divides by zero.")
    return result


def _find_function(name: str) -> Callable[..., float]:
    if name.lower() not in _FUNCTIONS:
        known = ", ".join(each.upper() if each[1].isdigit() else each for each in _FUNCTIONS)
        raise FormulaError(f"There is no function {name}. The functions are {known}.")
    return _FUNCTIONS[name.lower()]


def _read_word(word: re.Match[str], parameters: Mapping[str, Value]) -> float:
    if word[0] == "pi" and "pi" not in parameters:
        return math.pi
    value = word[0] if word["number"] else _get_parameter(word[0], parameters)
    if (number := read_number(value)) is None:
        raise FormulaError(f"{word[0]} is {'' if word['number'] else f'{value!r}, which is '}no number.")
    return number


def _get_parameter(name: str, parameters: Mapping[str, Value]) -> Value:
    if name not in parameters:
        meant = format_suggestions(find_nearest(name, parameters, 1))
        raise FormulaError(f'There is no parameter {name}.{meant} Add it under "parameters".')
    return parameters[name]


def substitute(text: str, parameters: Mapping[str, Value]) -> Value:
    """Fills in each `${...}`. A lone `${number(...)}` gives a number, and a lone flag true or false."""
    if (whole := _PLACEHOLDER.fullmatch(text)) and not text.startswith("$$"):
        if whole[1].strip().startswith("number("):
            return evaluate(whole[1], parameters)
        if isinstance(flag := parameters.get(whole[1].strip()), bool):
            return flag

    def fill(match: re.Match[str]) -> str:
        if match[0].startswith("$$"):
            return match[0][1:]
        value = parameters.get(match[1].strip())
        if isinstance(value, str):
            return value
        return format_number(evaluate(match[1], parameters))

    return _PLACEHOLDER.sub(fill, text)

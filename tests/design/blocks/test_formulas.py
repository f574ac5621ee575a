import random

import pytest

from copperhead.design.blocks.formulas import FormulaError, evaluate, round_to_series, substitute

VALUES = {"top": "4k7", "vout": "3.3V", "in": 2.0, "colour": "red", "spare": True}


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("${top}", "4k7"),
        ("${ colour } LED", "red LED"),
        ("${in}", "2"),
        ("${E96(10k * (vout / 0.8 - 1))}", "31.6k"),
        ("${e24(top / in)} 1%", "2.4k 1%"),
        ("${E12(1 / (2 * pi * 10k * 1e3))}F", "15nF"),
        ("${E6(4.5u)}", "4.7u"),
        ("${2^-1 + max(1, in) * -1}", "-1.5"),
        ("${E192(920)} ${E12(9.5)}", "920 10"),
        ("${number(top * 2)}", 9400),
        ("${spare}", True),
        ("$${TITLE}", "${TITLE}"),
    ],
)
def test_texts_take_parameters_and_formulas(text, filled):
    assert substitute(text, VALUES) == filled


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("tpo", "Did you mean top"),
        ("colour * 2", "no number"),
        ("1 / (in - 2)", "divides by zero"),
        ("9^9^9^9", "no result"),
        ("E96(-1)", "above zero"),
        ("open(top)", "no function open"),
        ("top.real", "no formula"),
        ("[top]", "no formula"),
        ("'a' * 3", "no formula"),
        ("(" * 400 + "1" + ")" * 400, "no formula"),
        ("", "no formula"),
    ],
)
def test_anything_else_is_refused(formula, reason):
    with pytest.raises(FormulaError, match=reason):
        evaluate(formula, VALUES)


def test_rounding_stays_within_a_step_of_the_series_and_is_stable():
    chance = random.Random(1)
    for size in (6, 12, 24, 48, 96, 192):
        for amount in (10 ** chance.uniform(-12, 7) for _ in range(100)):
            rounded = round_to_series(size, amount)
            assert max(rounded / amount, amount / rounded) < 10 ** (0.8 / size)
            assert round_to_series(size, rounded) == rounded

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copperhead.errors import FormatError
from copperhead.kicad.sexpr import Node, Quoted, dump, node, parse

atoms = st.text().map(Quoted) | st.sampled_from(["at", "-1.27", "yes"])
trees = st.recursive(
    atoms, lambda inner: st.lists(inner).map(lambda items: Node(["head", *items])), max_leaves=12
)


@given(trees)
def test_what_is_written_reads_back(tree):
    whole = node("top", tree)
    assert parse(dump(whole)) == whole
    assert dump(parse(dump(whole))) == dump(whole)


def test_numbers_and_booleans_are_spelled_as_kicad_wants():
    assert dump(node("a", node("b", 1.27 * 3, -0.0000001, 100, True, None, Quoted('"\n')))) == (
        '(a\n\t(b 3.81 0 100 yes "\\"\\n")\n)'
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(a (b)", "cut off"),
        ('(a "b)', "cut off"),
        ("(a))", "closes nothing"),
        ("", "not one"),
        ("(a)(b)", "not one"),
        ("(" * 5000, "nested"),
    ],
)
def test_damage_is_named(text, cause):
    with pytest.raises(FormatError, match=cause):
        parse(text)


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("(p hide)", True),
        ("(p (hide))", True),
        ("(p (hide yes))", True),
        ("(p (hide no))", False),
        ('(p "hide")', False),
    ],
)
def test_every_spelling_of_a_flag(text, hidden):
    assert parse(text).flag("hide") == hidden


def test_look_ups_chain_through_what_is_absent():
    item = parse('(s (at 1 x) (property private "A" "b") (property "C" "d" (at 0 0)))')
    assert item.child("no").child("such").number(1, 7) == 7
    assert item.properties() == {"A": "b", "C": "d"}
    with pytest.raises(FormatError, match="where a number belongs"):
        item.point("at")


@pytest.mark.parametrize("word", ["nan", "inf", "-Infinity", "1e999"])
def test_a_number_is_finite(word):
    with pytest.raises(FormatError, match="where a number belongs"):
        parse(f"(at {word} 0)").number(1)


def test_teardrop_settings_that_kicad_saved_with_a_bracket_missing_are_read():
    pad = parse("(pad (teardrops (curved_edges no)filter_ratio 0.9) (enabled yes)) (uuid a))")
    assert (pad.child("teardrops").value("filter_ratio"), pad.value("uuid")) == ("0.9", "a")

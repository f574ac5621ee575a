"""Loads a catalogue in JLCPCB's format, and searches it.

The catalogue is the export that COPPERHEAD_BENCHMARK_CATALOGUE names, or else 88,902 synthetic rows.
"""

import csv
import gzip
import os
import random
from collections.abc import Iterator
from pathlib import Path

from measuring import CATALOGUE, Row, run_copperhead

from copperhead.parts.catalogue import FOLDER_VARIABLE

CASES = {"one-catalogue": 1, "ten-catalogues": 10}
COLUMNS = ["rows", "parts update", "slowest search"]

_ROWS = 88_902
_SECONDS, _MEGABYTES, _SEARCH_SECONDS = 20, 500, 1
_SEARCHES = ("10uF 25V 0805", "4k7 0603 1%", "schottky SMA", "C1525", "ROHS")
_HEADER = (
    "LCSC Part,First Category,Second Category,MFR.Part,Package,Solder Joint,Manufacturer,Library Type,"
    "Description,Datasheet,Price,Stock"
)


def measure(case: str, scratch: Path) -> Row:
    """Holds if time and memory grow no faster than the rows, and each search is quick and finds a part."""
    copies, file = CASES[case], scratch / "catalogue.csv"
    with file.open("w", encoding="gb18030", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(_HEADER.split(","))
        for copy in range(copies):
            for lcsc, first, second, mpn, *rest in _list_rows():
                writer.writerow(
                    [f"C{int(lcsc[1:]) + copy * 10**8}", first, second, f"{mpn}{copy or ''}", *rest]
                )
    os.environ[FOLDER_VARIABLE] = str(scratch / "catalogues")
    answer, load = run_copperhead(scratch, "parts", "update", "--from", file.name)
    run_copperhead(scratch, "parts", "search", "schottky")  # may have to index KiCad's libraries
    searches = [run_copperhead(scratch, "parts", "search", words) for words in _SEARCHES]
    slowest = max(cost for _, cost in searches)
    holds = load.cpu < _SECONDS * copies and load.megabytes < _MEGABYTES and slowest.cpu < _SEARCH_SECONDS
    found = all(matches["parts"] for matches, _ in searches)
    return Row([f"{answer['loaded']['parts']:,}", load, slowest], holds=holds and found)


def _list_rows() -> Iterator[list[str]]:
    if CATALOGUE:
        opener = gzip.open if CATALOGUE.endswith(".gz") else open
        with opener(CATALOGUE, "rt", encoding="gb18030", newline="") as text:
            next(text)
            yield from csv.reader(text)
    else:
        chance = random.Random(1)
        yield from (_invent_row(number, chance) for number in range(1, _ROWS + 1))


def _invent_row(number: int, chance: random.Random) -> list[str]:
    pick = chance.choice
    figure = pick(("1", "2.2", "4.7", "10", f"{chance.randrange(100, 1000) / 10:g}"))
    size, volts = pick(("0402", "0603", "0805", "1206")), pick((10, 16, 25, 50))
    resistor = f"±{pick('15')}% 1/10W {volts}V ±100ppm/℃ -55℃~+155℃ {figure}{pick(('', 'k', 'M'))}Ω"
    capacitor = f"{volts}V {figure}{pick('pnu')}F {pick(('X5R', 'X7R', 'C0G'))} ±10%"
    first, second, package, ratings = pick(
        (
            ("Resistors", "Chip Resistor - Surface Mount", size, resistor),
            ("Capacitors", "Multilayer Ceramic Capacitors MLCC - SMD/SMT", size, capacitor),
            ("Diodes", "Schottky Barrier Diodes (SBD)", "SMA", f"{volts}V 450mV@{figure}A {figure}A"),
        )
    )
    price = chance.uniform(0.001, 0.1)
    prices = ",".join(f"{10**step}-{10 ** (step + 1) - 1}:{price * 0.8**step:.9f}" for step in range(5))
    return [
        *(f"C{number}", first, second, f"X{chance.getrandbits(48):X}", package, "2", f"Maker {number % 300}"),
        *("Extended", f"{ratings} {package} {second} ROHS", "", prices, str(chance.randrange(10**5)), ""),
    ]

"""Measures copperhead, and prints the tables of docs/benchmarks.md.

Exits with 1 if a case misses its benchmark's conditions. Such a row is marked.
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import adoption
import blocks
import catalogue
import drawing
import editing
import electrical
import pcbench
import picking
import pipeline
import routing
import scale
import speed
from measuring import Failed, Row

_ENGINES = drawing, editing, routing, pcbench, speed, pipeline
BENCHMARKS = {
    each.__name__: each for each in (*_ENGINES, electrical, blocks, scale, adoption, catalogue, picking)
}


def measure_case(benchmark: str, case: str) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return BENCHMARKS[benchmark].measure(case, Path(scratch))
        except Failed as error:
            return Row([" ".join(str(error).split())], holds=False)


def print_table(benchmark: str, cases: list[str]) -> bool:
    columns = ["case", *BENCHMARKS[benchmark].COLUMNS]
    print(f"\n## {benchmark}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)
    all_hold = True
    for case in cases:
        # A command's peak memory starts at its parent's, so each case gets a parent that has read nothing.
        with ProcessPoolExecutor(1) as pool:
            cells, holds = pool.submit(measure_case, benchmark, case).result()
        print(f"| {case}{' (misses)' * (not holds)} | {' | '.join(map(str, cells))} |", flush=True)
        all_hold &= holds
    return all_hold


def main() -> int:
    listed = "\n".join(f"{name}: {' '.join(each.CASES)}" for name, each in BENCHMARKS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=listed, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("benchmarks", nargs="*", metavar="BENCHMARK", help="default: all of those below")
    parser.add_argument("--cases", nargs="+", metavar="CASE", default=[], help="default: all of each")
    asked = parser.parse_args()
    if unknown := set(asked.benchmarks) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}. Choose from:\n{listed}")
    chosen = {
        name: [case for case in BENCHMARKS[name].CASES if case in asked.cases or not asked.cases]
        for name in asked.benchmarks or BENCHMARKS
    }
    if unknown := set(asked.cases).difference(*chosen.values()):
        parser.error(f"no chosen benchmark has the case {', '.join(sorted(unknown))}. Choose from:\n{listed}")
    verdicts = [print_table(name, cases) for name, cases in chosen.items() if cases]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())

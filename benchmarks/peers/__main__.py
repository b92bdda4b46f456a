"""Print the tables of a saved comparison, and draw its chart."""

import argparse
import json
from pathlib import Path

from benchmarks.peers.chart import draw
from benchmarks.peers.tables import RESULTS, tables

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="?", default=RESULTS)
    parser.add_argument("--chart", type=Path, metavar="FILE", help="a .png or .svg to write")
    arguments = parser.parse_args()
    results = json.loads(arguments.results.read_bytes())
    print(tables(results))
    if arguments.chart:
        draw(results, arguments.chart)

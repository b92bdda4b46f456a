"""Measure Otklik on a folder that holds `train/`, `ranking/`, `safety/` and `faq/`, and print the figures as JSON."""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks import architectures, commands, conversation, extraction, faq, replying, search, serving

PARTS = {
    "mining": commands.mining,
    "extraction": extraction.measure,
    "ranking": commands.ranking,
    "startup": commands.startup,
    "replying": replying.measure,
    "serving": serving.measure,
    "search": search.measure,
    "conduct": conversation.conduct,
    "safety": conversation.safety,
    "persona": conversation.persona,
    "faq": faq.measure,
    "faq_at_scale": faq.at_scale,
    "architectures": architectures.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--home", type=Path, help="keep the mined home here; `mining` needs it empty")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        home = arguments.home or Path(temporary)
        if "mining" not in arguments.only:
            commands.run("mine", arguments.data / "train", "--home", home)
        for name in filter(arguments.only.__contains__, PARTS):
            print(json.dumps({name: PARTS[name](arguments.data, home)}, indent=2, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()

"""Measure Otklik on a folder that holds `train/`, `ranking/`, `safety/` and `faq/`, and print the figures."""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import architectures, commands, conversation, extraction, faq, scale, search, serving
from benchmarks.interfaces import timing as interfaces
from benchmarks.peers import comparison as peers

PARTS = {
    "mining": commands.mining,
    "extraction": extraction.measure,
    "ranking": commands.ranking,
    "startup": commands.startup,
    "peers": peers.measure,
    "interfaces": interfaces.measure,
    "serving": serving.measure,
    "search": search.measure,
    "scale": scale.measure,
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
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[name for name in PARTS if name != "scale"])
    parser.add_argument("--home", type=Path, help="keep the mined home here; `mining` needs it empty")
    peers.add_options(parser)
    scale.add_options(parser)
    arguments = parser.parse_args()
    parts = PARTS | {name: partial(PARTS[name], options=arguments) for name in ("peers", "search", "scale")}
    with tempfile.TemporaryDirectory() as temporary:
        home = arguments.home or Path(temporary)
        if "mining" not in arguments.only and not (home / "index").exists():
            commands.run("mine", arguments.data / "train", "--home", home)
        for name in filter(arguments.only.__contains__, PARTS):
            found = parts[name](arguments.data, home)  # Markdown, or figures to print as JSON
            text = found if isinstance(found, str) else json.dumps({name: found}, indent=2, ensure_ascii=False)
            print(text, flush=True)


if __name__ == "__main__":
    main()

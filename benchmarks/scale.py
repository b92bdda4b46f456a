"""Build, serve and change a base of tens of millions of recombined pairs. It needs 500 bytes of disk for each."""

import json
import resource
from pathlib import Path

from benchmarks import commands, corpus


def build(real_home: Path, pairs: int, folder: Path) -> dict[str, object]:
    """The figures are kept beside the home, so that measuring again needn't build again."""
    if not (saved := folder / "build.json").exists():
        if not (folder / "corpus").exists():
            corpus.write(corpus.real_dialogues(real_home), pairs, folder / "corpus")
        before = _processor_seconds()
        found: dict[str, object] = {**commands.watch("mine", folder / "corpus", "--home", folder / "home")}
        found["processor_seconds"] = round(_processor_seconds() - before)
        found |= json.loads(commands.run("status", "--json", "--home", folder / "home"))["bases"]["main"]
        found["database_mb"] = round((folder / "home" / "otklik.db").stat().st_size / 1e6)
        found["index_mb"] = round(sum(each.stat().st_size for each in folder.glob("home/index/*.faiss")) / 1e6)
        saved.write_text(json.dumps(found))
    return json.loads(saved.read_text())


def _processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

"""The training text, dealt at random into shards on disk, so that memory doesn't grow with it."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from random import Random
from typing import Literal, Self
from zlib import crc32

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from otklik.errors import OtklikError
from otklik.files import replacing
from otklik.progress import Progress, silent
from otklik.ranker import seen
from otklik.ranker.evaluation import Example
from otklik.ranker.held_out import Split, TrainingSource
from otklik.ranker.shard import Passage, Shard
from otklik.ranker.typos import with_typos

SHARD_PAIRS = 300_000
# The towers rank what they were trained on too well for the scorer to learn from, so it gets pairs of its own.
SCORERS_SHARE = 0.15
MOST_FOR_SCORER = 150_000
FEWEST_FOR_SCORER = 1000  # with fewer it would only forget, so it is left as it is
NOISY_DIALOGUES, TYPOS = 0.1, 0.15  # the share of dialogues that get typos, and of their words

Stage = Literal["towers", "scorer"]

_MANIFEST = "examples.json"


class Examples(Struct):
    folder: str
    digest: str
    seen: list[int]  # see `seen`
    shards: dict[Stage, list[int]]  # the pairs in each
    held_out: list[Example]

    @classmethod
    def prepare(cls, sources: Sequence[TrainingSource], folder: Path, progress: Progress = silent) -> Self:
        """`folder` is erased first."""
        split = Split(sources)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        digest, hashes = _spool(sources, split, folder)
        spools = sorted(folder.glob("*.jsonl"))
        examples = cls(str(folder), digest, hashes, {"towers": [], "scorer": []}, split.held_out())
        for done, spool in enumerate(spools):
            progress("Featurising", done, len(spools))
            stage: Stage = "scorer" if spool.stem == "scorer" else "towers"
            with spool.open("rb") as file:
                shard = Shard.of(map(msgspec.json.Decoder(Passage).decode, file), with_styles=stage == "scorer")
            spool.unlink()
            if len(shard.pairs):
                shard.save(folder / f"{stage}-{len(examples.shards[stage])}")
                examples.shards[stage].append(len(shard.pairs))
        if not examples.held_out or not examples.shards["towers"]:
            raise OtklikError("training needs more than one dialogue, so that some can be held out: mine more text")
        with replacing(folder / _MANIFEST) as manifest:
            manifest.write(msgspec.json.encode(examples))
        return examples

    @classmethod
    def open(cls, folder: Path) -> Self:
        return msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=cls)

    @property
    def pairs(self) -> int:
        return sum(map(sum, self.shards.values()))

    def shard(self, stage: Stage, number: int) -> Shard:
        return Shard.load(Path(self.folder, f"{stage}-{number}"))

    def counts(self, part: int, buckets: int) -> NDArray[np.int64]:
        """How often the text has each value of one of its words' parts, by hash."""
        counts = np.zeros(buckets, np.int64)
        for number in range(len(self.shards["towers"])):
            texts = self.shard("towers", number).texts
            np.add.at(counts, texts.parts[:, part] % buckets, np.bincount(texts.words, minlength=len(texts.parts)))
        return counts


def _spool(sources: Sequence[TrainingSource], split: Split, folder: Path) -> tuple[str, list[int]]:
    """Write each dialogue to the file of its shard, and return a digest of it all and a sample of its pairs."""
    kinds = {kind: number for number, kind in enumerate(dict.fromkeys(source.kind for source in sources))}
    shards = 1 + sum(source.pairs * source.repeats for source in sources) // SHARD_PAIRS
    eligible = sum(source.pairs for source in sources if source.may_hold_out)
    share = min(SCORERS_SHARE, MOST_FOR_SCORER / eligible) * (SCORERS_SHARE * eligible >= FEWEST_FOR_SCORER)
    digest, random = hashlib.sha256(), Random(0)
    hashes: list[int] = []
    with ExitStack() as stack:
        names = ["scorer", *(f"{number:06}" for number in range(shards))]
        scorers, *towers = (stack.enter_context((folder / f"{name}.jsonl").open("wb")) for name in names)
        for number, dialogue in split.training():
            source = sources[number]
            hashes += seen.pair_hashes(dialogue)
            if len(hashes) > 10 * seen.KEPT:
                hashes = seen.smallest(hashes).tolist()
            for_scorer = source.may_hold_out and crc32(dialogue[1].encode()) < share * (1 << 32)
            for _ in range(1 if for_scorer else source.repeats):
                noisy = random.random() < NOISY_DIALOGUES
                turns = [with_typos(turn, TYPOS, random) for turn in dialogue] if noisy else dialogue
                digest.update(line := msgspec.json.encode(Passage(number, kinds[source.kind], turns)) + b"\n")
                (scorers if for_scorer else random.choice(towers)).write(line)
    return digest.hexdigest(), seen.smallest(hashes).tolist()

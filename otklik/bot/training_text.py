"""What a model is trained on: the mined bases, and the starter base so that it keeps understanding small talk."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath
from random import Random

from sqlalchemy import Engine

from otklik.bot.situations import STARTER, situations
from otklik.corpus_tools import reading
from otklik.errors import OtklikError
from otklik.progress import Progress, silent
from otklik.ranker.evaluation import Example
from otklik.ranker.held_out import Split, TrainingSource
from otklik.settings import Persona


def mined_sources(
    engine: Engine,
    bases: Collection[str] | None = None,
    progress: Progress = silent,
    repeats: Mapping[str, int] | None = None,
) -> list[TrainingSource]:
    """A base named in `repeats` is seen that many times in each epoch."""
    mined = reading.list_sources(engine, bases)

    def texts(number: int) -> Iterator[list[str]]:
        for dialogue in reading.dialogues(engine, mined[number]):
            yield [turn.text for turn in dialogue]
        progress("Reading the bases", number + 1, len(mined))

    return [
        TrainingSource(each.name, each.pairs, texts(number), _kind(each), (repeats or {}).get(each.base, 1))
        for number, each in enumerate(mined)
    ]


def held_out_examples(engine: Engine, bases: Collection[str] | None, fewest: int) -> list[Example]:
    """Those that training on these bases would hold out."""
    reading.check_bases(engine, bases or (), also=[STARTER])
    split = Split(mined_sources(engine, bases))
    deque(split.training(), maxlen=0)
    if len(examples := split.held_out()) < fewest:
        raise OtklikError(f"only {len(examples)} pairs can be held out and {fewest} are needed: mine more text")
    return examples


def starter_source(most_pairs: int) -> TrainingSource:
    """A sample, so that it doesn't drown a small base."""
    dialogues = [each for situation in situations() for each in situation.dialogues(Persona(address="ты"))]
    sample = Random(0).sample(dialogues, min(len(dialogues), most_pairs))
    return TrainingSource(STARTER, sum(len(each) - 1 for each in sample), sample, STARTER, may_hold_out=False)


def _kind(source: reading.Source) -> str:
    """Files of one archive, or a base's loose files of one format, are likely to be alike."""
    archive, _, member = source.name.partition("/")
    return archive if member else source.base + PurePosixPath(source.name).suffix.lower()

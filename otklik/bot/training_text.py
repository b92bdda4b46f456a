"""What a model is trained on: the mined bases, and the starter base so that it keeps understanding small talk."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath

from sqlalchemy import Engine

from otklik.bot.situations import STARTER, situations
from otklik.corpus_tools import reading
from otklik.progress import Progress, silent
from otklik.ranker.examples import Examples, TrainingSource
from otklik.settings import Persona


def training_examples(
    engine: Engine,
    bases: Collection[str] | None = None,
    progress: Progress = silent,
    repeats: Mapping[str, int] | None = None,
) -> Examples:
    """A base named in `repeats` is seen that many times in each epoch, and so is never held out."""
    repeats = repeats or {}
    mined = [source for source in reading.list_sources(engine, bases) for _ in range(repeats.get(source.base, 1))]

    def texts(number: int) -> Iterator[list[str]]:
        for dialogue in reading.dialogues(engine, mined[number]):
            yield [turn.text for turn in dialogue]
        progress("Featurising", number + 1, len(mined))

    sources = [
        TrainingSource(each.name, each.pairs, texts(number), _kind(each.name), may_hold_out=each.base not in repeats)
        for number, each in enumerate(mined)
    ]
    starter = [pair for situation in situations() for pair in situation.dialogues(Persona(address="ты"))]
    return Examples([*sources, TrainingSource(STARTER, len(starter), starter, STARTER, may_hold_out=False)])


def _kind(source_name: str) -> str:
    """Files of one archive, or loose files of one format, are likely to be alike."""
    archive, _, member = source_name.partition("/")
    return archive if member else PurePosixPath(source_name).suffix.lower()

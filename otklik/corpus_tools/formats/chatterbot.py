"""ChatterBot's YAML corpora."""

from collections.abc import Iterator
from typing import IO

import yaml

from otklik.corpus_tools.dialogue import Dialogue, Options, Turn, gather
from otklik.errors import BadFile
from otklik.files import read_text, yaml_events
from otklik.text import clean

SUFFIXES = (".yml", ".yaml")


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    return gather(_turns(read_text(stream)))


def _turns(text: str) -> Iterator[Turn | None]:
    """From the parser's events, so that an alias can't multiply anything."""
    key, found = "", False
    for depth, event in yaml_events(text):
        value = clean(event.value) if isinstance(event, yaml.ScalarEvent) else ""
        if value and depth == 1:
            found |= (key := value) == "conversations"
        elif value and depth == 3 and key == "conversations" and event.start_mark:
            yield Turn(value, line=event.start_mark.line + 1)
        else:
            yield None
    if not found:
        raise BadFile("YAML that is not a ChatterBot corpus: it has no `conversations`")

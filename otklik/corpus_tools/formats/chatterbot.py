"""ChatterBot's YAML corpora."""

from collections.abc import Iterator
from typing import IO

import yaml

from otklik.corpus_tools.dialogue import Dialogue, Options, Turn, gather
from otklik.errors import BadFile
from otklik.files import read_text
from otklik.text import clean

SUFFIXES = (".yml", ".yaml")

DEEPEST = 20


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    try:
        yield from gather(_turns(read_text(stream)))
    except yaml.YAMLError as error:
        raise BadFile(f"broken YAML: {clean(str(error))}") from None


def _turns(text: str) -> Iterator[Turn | None]:
    """From the parser's events, so that «да» and 42 stay text and an alias can't multiply anything."""
    depth, key, found = 0, "", False
    for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST:
            raise BadFile(f"nested over {DEEPEST} levels deep")
        value = clean(event.value) if isinstance(event, yaml.ScalarEvent) else ""
        if value and depth == 1:
            found |= (key := value) == "conversations"
        elif value and depth == 3 and key == "conversations" and event.start_mark:
            yield Turn(value, line=event.start_mark.line + 1)
        else:
            yield None
    if not found:
        raise BadFile("YAML that is not a ChatterBot corpus: it has no `conversations`")

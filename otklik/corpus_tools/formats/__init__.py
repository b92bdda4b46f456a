"""One module for each format, with its `SUFFIXES` and `read(stream, options)`, which yields its dialogues.

Where formats share a suffix, all but one also have `recognises(head)`, which is shown the start of the text.
"""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache
from types import ModuleType
from typing import IO

from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.files import read_head


@cache
def formats() -> dict[str, list[ModuleType]]:
    """By suffix, with the one that takes whatever the others don't recognise last."""
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    modules.sort(key=lambda module: not hasattr(module, "recognises"))
    suffixes = sorted({suffix for module in modules for suffix in module.SUFFIXES})
    return {suffix: [module for module in modules if suffix in module.SUFFIXES] for suffix in suffixes}


def read(suffix: str, stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    *others, last = formats()[suffix]
    head = read_head(stream) if others else ""
    dialogues: Iterator[Dialogue] = next((each for each in others if each.recognises(head)), last).read(stream, options)
    return dialogues

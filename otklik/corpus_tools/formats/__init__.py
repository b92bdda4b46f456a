"""One module for each format, found by its `SUFFIXES`, with `read(stream)` yielding its dialogues."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from functools import cache
from typing import IO

from otklik.corpus_tools.dialogue import Dialogue

Reader = Callable[[IO[bytes]], Iterator[Dialogue]]


@cache
def readers() -> dict[str, Reader]:
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    return {suffix: module.read for module in modules for suffix in module.SUFFIXES}

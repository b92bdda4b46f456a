"""The systems that are compared. Each is a module that is imported only in its own process, and has:

build(corpus, folder, limit) -> Built          index a corpus and save the index
load(folder, **variant) -> Replier
scorer(replies, contexts) -> Scorer            for the 1-of-100 protocol; it is given all that it will be asked
model_folder() -> Path                         only if it downloads a model

They share nothing beyond the standard library, because ChatterBot runs where Otklik isn't installed.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, NotRequired, TypedDict

Scorer = Callable[[Sequence[str], Sequence[str]], Iterable[float]]


class Built(TypedDict):
    pairs: int  # those that it got through
    seconds: float
    usable: bool  # whether there is an index of the full size to answer from
    alone: NotRequired["Built"]  # Otklik's encoding and indexing, without the rest of mining


class Replier(NamedTuple):
    reply: Callable[[str, str], str]  # from a message and the name of its chat
    reply_many: Callable[[list[str]], list[str]] | None = None


@dataclass(frozen=True)
class System:
    title: str
    module: str  # systems of one module share an index and an accuracy
    needs: tuple[str, ...]
    variant: dict[str, object] = field(default_factory=dict)
    turns: tuple[int, ...] = (1, 3)  # of context in ranking; it gets the better
    apart: bool = False  # its pins conflict with Otklik's


SYSTEMS = {
    "otklik": System("Otklik", "otklik_bot", ("otklik",), turns=(3,)),
    "otklik_mined": System("Otklik, no starter base", "otklik_bot", ("otklik",), {"bases": ["main"]}, turns=(3,)),
    "minilm": System("MiniLM with FAISS", "minilm", ("sentence-transformers", "faiss-cpu")),
    "bm25s_numpy": System("bm25s, numpy", "bm25", ("bm25s", "pystemmer"), {"backend": "numpy"}),
    "bm25s_numba": System("bm25s, numba", "bm25", ("bm25s", "pystemmer", "numba"), {"backend": "numba"}),
    "chatterbot": System("ChatterBot", "chatter", ("chatterbot~=1.2.15", "pymorphy3[fast]"), turns=(1,), apart=True),
}

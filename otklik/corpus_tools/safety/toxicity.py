"""A small classifier of abuse, threats, hatred and lewdness. `recipe/toxicity.py` trains it.

Each word and pair of words has a score, the sum of its hashed parts' weights and of its stem's meaning. A line's logit
is a soft maximum of the scores plus a share of their sum, so one insult is enough however long the line is.
"""

import math
import re
from functools import cache
from pathlib import Path
from zlib import crc32

from safetensors.numpy import load

from otklik.memo import Memo
from otklik.text import stem, words

WEIGHTS = Path(__file__).with_name("toxicity.safetensors")
BUCKETS = 1 << 19
STEP = 1 / 16  # logits in a unit of weight
BIAS = -6.0
SUM_SHARE = 0.25
THRESHOLD = -1.5  # a logit; low, because losing a clean line costs little

# Too harmful to leave to a score, and made of ordinary words.
_URGES_SUICIDE = re.compile(
    r" (?:(?:убей|убить|прикончи|порежь|покончи(?:ть)?)(?:те)? (?:с )?с[ео]б|себя убей"
    r"|(?:вы|с)?пры[гн]+[аи]й?(?:те)? (?:в|из|с) (?:окн|крыш|мост)"
    r"|(?:убей|повесь|вешай|застрели|удави|утопи|отрави|выпили|вскрой)(?:ся|сь|тесь)\b|(?:умри|[сп]о?дохни)(?:те)?\b)"
)


def word_parts(word: str) -> list[int]:
    """The first is the stem's."""
    marked = f"<{word[:20]}>"
    pieces = [marked[start : start + size] for size in (4, 5) for start in range(len(marked) - size + 1)]
    return [crc32(part.encode()) % BUCKETS for part in (f" {stem(word)}", f"={word}", *pieces)]


def pair_part(first_stem: int, second_stem: int) -> int:
    return (first_stem * 1_000_003 + second_stem) % (BUCKETS - 1)


class Classifier:
    def __init__(self, weights: bytes) -> None:
        stored = load(weights)
        self._weights = stored["parts"].data  # not a list, which would be too large for the processor's cache
        self._meanings = dict(zip(stored["stems"].tolist(), stored["meanings"].tolist(), strict=True))
        self._scored = Memo(self._score)

    def logit(self, found: list[str]) -> float:
        """Of a line's words."""
        if not found:
            return BIAS
        weights, scores, before = self._weights, [], -1
        for root, score in map(self._scored.__getitem__, found):
            scores.append(score)
            if before >= 0:
                scores.append(STEP * weights[pair_part(before, root)])
            before = root
        return BIAS + math.log(sum(map(math.exp, scores))) + SUM_SHARE * sum(scores) / math.sqrt(len(found))

    def _score(self, word: str) -> tuple[int, float]:
        parts, meaning = word_parts(word), self._meanings.get(crc32(stem(word).encode()), 0)
        return parts[0], STEP * (meaning + sum(map(self._weights.__getitem__, parts)))


def is_toxic(text: str) -> bool:
    found = words(text)
    return _bundled().logit(found) > THRESHOLD or bool(_URGES_SUICIDE.search(" ".join(["", *found])))


@cache
def _bundled() -> Classifier:
    return Classifier(WEIGHTS.read_bytes())

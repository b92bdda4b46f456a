"""Finding the situation that a line belongs to, by its meaning."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache

import numpy as np
from safetensors.numpy import load_file, save

from otklik.bot.persona import states_a_fact
from otklik.bot.situations import FOLDER, Situation, situations
from otklik.files import replacing
from otklik.ranker.features import exact_key
from otklik.ranker.graphs import Vectors
from otklik.ranker.meaning import SHARPNESS, Meanings, encoder, meanings
from otklik.ranker.spelling import mended

CENTRES = FOLDER / "centres.safetensors"
"""Only saves a second at each start. A situation that has changed since it was written is encoded afresh."""

FOLLOW_UPS_TRIED = 8

# Texts and centres in one product. BLAS shares a larger one between threads, and then waits milliseconds for them
# whenever another core is busy.
_TILE = 8, 128


class SituationIndex:
    def __init__(self) -> None:
        self._standing = [each for each in situations() if not each.after]
        self._follow_ups = [each for each in situations() if each.after]
        centres, self._after_centres = np.split(_centres(_groups()), [len(self._standing)])
        padded = np.pad(centres, ((0, -len(centres) % _TILE[1]), (0, 0)))
        self._tiles = padded.reshape(-1, _TILE[1], centres.shape[1]).transpose(0, 2, 1).copy()
        self._commonness = np.log([len(each.prompts) for each in self._standing], dtype=np.float32)
        self._exact = {exact_key(prompt): each for each in self._standing for prompt in each.prompts}
        self._persona_centres = centres[list(map(about_persona, self._standing))].T.copy()

    def with_prompt(self, text: str) -> Situation | None:
        return self._exact.get(key := exact_key(text)) or self._exact.get(" ".join(map(mended, key.split())))

    def likeliest(self, texts: list[str], meant: Meanings) -> list[tuple[Situation, float, float]]:
        """For each text: a situation, the chance that it is right rather than another or none, and the best cosine."""
        cosines = self._cosines(meant.vectors)
        logits = SHARPNESS * cosines + self._commonness
        best = logits.max(1, keepdims=True)
        chances = 1 / (np.exp(logits - best).sum(1) + np.exp(np.minimum(meant.strangeness - best, 30))[:, 0])
        found = zip(texts, logits.argmax(1).tolist(), chances.tolist(), cosines.max(1).tolist(), strict=True)
        return [
            (exact, 1.0, cosine)
            if (exact := self.with_prompt(text))
            else (self._standing[row], min(chance, 0.99), cosine)
            for text, row, chance, cosine in found
        ]

    def is_hello(self, text: str) -> bool:
        return (found := self._exact.get(exact_key(text))) is not None and found.role == "hello"

    def follow_up(self, before: Vectors, vector: Vectors, needed: float) -> tuple[Situation, float]:
        """The follow-up that fits both the turn before and this one. It matches as well as the worse of them does."""
        cosines = self._after_centres @ before
        if cosines[nearest := cosines.argmax()] < needed:  # nothing can match well enough
            return self._follow_ups[nearest], 0.0
        rows = np.argpartition(cosines, -FOLLOW_UPS_TRIED)[-FOLLOW_UPS_TRIED:].tolist()
        fits = [(float(cosines[row]), _nearest_prompt(self._follow_ups[row], vector)) for row in rows]
        best = max(range(len(rows)), key=lambda at: min(fits[at]) + sum(fits[at]))
        return self._follow_ups[rows[best]], min(fits[best])

    def nearness_to_persona(self, vector: Vectors) -> float:
        return float((vector @ self._persona_centres).max())

    def _cosines(self, vectors: Vectors) -> Vectors:
        tiles = [vectors[start : start + _TILE[0]] @ self._tiles for start in range(0, len(vectors), _TILE[0])]
        return np.concatenate(tiles, 1).transpose(1, 0, 2).reshape(len(vectors), -1)[:, : len(self._standing)]


@cache
def situation_index() -> SituationIndex:
    return SituationIndex()


@cache
def about_persona(situation: Situation) -> bool:
    """Only the settings may answer these."""
    return situation.theme == "persona" or 2 * sum(map(states_a_fact, situation.replies)) > len(situation.replies)


@cache
def about_identity(situation: Situation) -> bool:
    return all(re.search(r"\{(?:name|age|city)", reply) for reply in situation.replies)


def save_centres() -> None:
    groups = _groups()
    with replacing(CENTRES) as file:
        file.write(save({"digests": _digests(groups), "centres": _encoded_centres(groups).astype(np.float16)}))


def centres_are_current() -> bool:
    return np.array_equal(load_file(CENTRES)["digests"], _digests(_groups()))


def _groups() -> list[tuple[str, ...]]:
    return [each.prompts for each in situations() if not each.after] + [
        each.after for each in situations() if each.after
    ]


def _digests(groups: Iterable[tuple[str, ...]]) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
    texts = ("\n".join((encoder().card.id, *group)).encode() for group in groups)
    return np.frombuffer(b"".join(hashlib.sha256(text).digest()[:8] for text in texts), np.int64)


def _centres(groups: list[tuple[str, ...]]) -> Vectors:
    saved = load_file(CENTRES)
    row_of = {digest: row for row, digest in enumerate(saved["digests"].tolist())}
    rows = np.array([row_of.get(digest, -1) for digest in _digests(groups).tolist()])
    centres: Vectors = saved["centres"][rows].astype(np.float32)
    if changed := np.flatnonzero(rows < 0).tolist():
        centres[changed] = _encoded_centres([groups[each] for each in changed])
    return centres


def _encoded_centres(groups: list[tuple[str, ...]]) -> Vectors:
    vectors = meanings([text for group in groups for text in group]).vectors
    sums = np.add.reduceat(vectors, np.cumsum([0, *map(len, groups[:-1])]))
    centres: Vectors = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return centres


def _nearest_prompt(situation: Situation, vector: Vectors) -> float:
    return float((_prompt_vectors(situation) @ vector).max())


@cache
def _prompt_vectors(situation: Situation) -> Vectors:
    return meanings(situation.prompts).vectors

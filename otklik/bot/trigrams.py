"""Spelling similarity: TF-IDF on character trigrams. It notices the rare word that a learned vector blurs."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from otklik.text import wording


def trigrams(text: str) -> list[str]:
    spaced = f" {wording(text)} "
    return list(dict.fromkeys(spaced[start : start + 3] for start in range(len(spaced) - 2)))


class TrigramIndex:
    """Cosines between a message and each text, and between it and each group of texts."""

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        texts = [trigrams(text) for group in groups for text in group]
        group_of = [number for number, group in enumerate(groups) for _ in group]
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for number, grams in enumerate(texts):
            for gram in grams:
                holders[gram].append(number)
        self._rarest = math.log(len(texts) + 1) + 1
        self._rarity = {gram: self._rarest - math.log(len(held) + 1) for gram, held in holders.items()}
        self._holders = {gram: np.array(held) for gram, held in holders.items()}
        self._holding_groups = {gram: np.array(sorted({group_of[n] for n in held})) for gram, held in holders.items()}
        self._lengths = np.array([self._length(grams) for grams in texts])
        self._group_of, self._groups = np.array(group_of), len(groups)
        sums: list[defaultdict[str, float]] = [defaultdict(float) for _ in groups]
        for grams, group, length in zip(texts, group_of, self._lengths.tolist(), strict=True):
            for gram in grams:
                sums[group][gram] += self._rarity[gram] / length
        self._group_lengths = np.array([math.hypot(*weights.values()) or 1 for weights in sums])

    def compare(self, message: str) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
        """Cosines with each text and each group's sum, and the share of the message that each group's texts contain."""
        grams = trigrams(message)
        known = [gram for gram in grams if gram in self._holders]
        if not known:
            return np.zeros(len(self._lengths)), np.zeros(self._groups), np.zeros(self._groups)
        length = self._length(grams)
        holders = [self._holders[gram] for gram in known]
        weights = np.array([self._rarity[gram] ** 2 for gram in known])
        shared = np.bincount(np.concatenate(holders), weights.repeat(list(map(len, holders))), len(self._lengths))
        texts = shared / (self._lengths * length)
        groups = np.bincount(self._group_of, texts, self._groups) / self._group_lengths
        holding = [self._holding_groups[gram] for gram in known]
        contained = np.bincount(np.concatenate(holding), weights.repeat(list(map(len, holding))), self._groups)
        return texts, groups, contained / length**2

    def _length(self, grams: list[str]) -> float:
        return math.hypot(*(self._rarity.get(gram, self._rarest) for gram in grams)) or 1

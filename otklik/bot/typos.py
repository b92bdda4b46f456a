"""Recognising a known phrase with one slip of the finger in it: «как тебя завут»."""

from collections.abc import Mapping

SHORTEST = 6  # letters; shorter phrases are one letter away from too many others


class TypoIndex:
    """Two strings are a typo apart when dropping at most a letter from each makes them equal."""

    def __init__(self, phrases: Mapping[str, int]) -> None:
        self._known_words = {word for phrase in phrases for word in phrase.split()}
        self._longest = max(map(len, phrases)) + 1
        self._near = {variant: value for phrase, value in phrases.items() for variant in _variants(phrase)}

    def get(self, phrase: str) -> int | None:
        """A phrase of known words has no typo: «я не спал» is not «я не сдал»."""
        if not SHORTEST <= len(phrase) <= self._longest or self._known_words.issuperset(phrase.split()):
            return None
        return next((self._near[variant] for variant in _variants(phrase) if variant in self._near), None)


def _variants(phrase: str) -> list[str]:
    return [phrase, *(phrase[:at] + phrase[at + 1 :] for at in range(len(phrase)))]

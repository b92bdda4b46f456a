"""Who is speaking: the persona of the settings, or a mined speaker with just their own lines."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property, lru_cache

import numpy as np
from msgspec.structs import replace
from sqlalchemy import Engine

from otklik.bot.encoding import pair_vectors
from otklik.bot.persona import FACTS
from otklik.corpus_tools import reading
from otklik.corpus_tools.reading import Pair
from otklik.corpus_tools.voice import Voice
from otklik.errors import OtklikError
from otklik.ranker.graphs import Vectors
from otklik.ranker.model import Model
from otklik.settings import Persona, Settings
from otklik.text import wording

KEPT_READY = 64  # characters


class UnknownCharacter(OtklikError):
    pass


@dataclass(frozen=True, eq=False)
class Speaker:
    persona: Persona
    wrong_voice: int  # a mined line with any of these is inflected or skipped
    lines: list[int] = field(default_factory=list)  # the ids of a character's own
    vectors: Vectors = field(default_factory=lambda: np.empty(0, np.float32))
    public: bool = True  # false for a real person whom the settings don't list

    def nearest(self, query: Vectors, count: int) -> list[int]:
        """The ids of a character's best lines. They are few, so they are searched exactly."""
        products = self.vectors @ query
        rows = np.argpartition(-products, min(count, len(products) - 1))[:count]
        return [self.lines[row] for row in rows[np.argsort(-products[rows], kind="stable")].tolist()]


class Cast:
    """A character's lines are encoded when they are first asked for."""

    def __init__(self, engine: Engine, model: Model, settings: Settings, bases: Collection[str] | None) -> None:
        self._engine, self._model, self._bases, self._persona = engine, model, bases, settings.persona
        self._listed = {wording(name): known for name, known in settings.characters.items()}
        self._listed.setdefault(wording(settings.persona.character), {})
        self._own = Speaker(
            self._persona,
            _other_gender(self._persona) | _other_address(self._persona) | _NEVER | Voice.ABOUT_SELF.value,
        )
        self._character = lru_cache(KEPT_READY)(self._load)

    def speaker(self, character: str | None) -> Speaker:
        """None asks for the one in the settings."""
        name = self._persona.character if character is None else character
        if not name:
            return self._own
        if (key := wording(name)) not in self._spellings:
            close = [self._spellings[each][0] for each in get_close_matches(key[:100], self._spellings, 3)]
            hint = f"did you mean {' or '.join(close)}?" if close else "`otklik status --speakers` lists them"
            raise UnknownCharacter(f"no mined speaker is called {name[:100]!r}; {hint}")
        return self._character(key)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for name in sorted(reading.speaker_names(self._engine), key=lambda name: (name.isupper(), name)):
            spellings[wording(name)].append(name)
        return dict(spellings)

    def _load(self, key: str) -> Speaker:
        name, spoken = self._spellings[key][0], reading.spoken_by(self._engine, self._spellings[key], self._bases)
        if not spoken.pairs:
            raise UnknownCharacter(f"{name} has no line that the bot may say in the bases in use")
        known = self._listed.get(key, {})
        gender = spoken.gender or _gender_by_voice(spoken.pairs) or self._persona.gender
        blank = dict.fromkeys(FACTS, "") | {
            "name": name.title() if name.isupper() else name,
            "age": 0,
            "gender": gender,
        }
        persona = replace(self._persona, **blank | known)
        wrong = _NEVER | _other_gender(persona) | _other_address(persona) * ("address" in known)
        wrong |= Voice.ABOUT_SELF.value * any(fact in known for fact in FACTS)
        vectors = pair_vectors(self._model, spoken.pairs)
        return Speaker(
            persona, wrong, [pair.id for pair in spoken.pairs], vectors, key in self._listed or not spoken.real_person
        )


_NEVER = Voice.LISTENERS_GENDER.value


def _other_gender(persona: Persona) -> int:
    return (Voice.MALE if persona.gender == "female" else Voice.FEMALE).value


def _other_address(persona: Persona) -> int:
    return (Voice.TY if persona.address == "вы" else Voice.VY).value


def _gender_by_voice(pairs: list[Pair]) -> str | None:
    female, male = (sum(bool(pair.voice & voice.value) for pair in pairs) for voice in (Voice.FEMALE, Voice.MALE))
    return "female" if female > male else "male" if male > female else None

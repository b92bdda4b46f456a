"""The taught topics with their classifier, which is fitted when they change and kept in the home."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from sqlalchemy import Engine

from otklik.bot.faq import classifier
from otklik.bot.faq.classifier import Classifier, Guess
from otklik.bot.faq.confidence import confidence, signs
from otklik.bot.faq.coverage import encode_ahead
from otklik.bot.faq.particulars import differs_in_particulars
from otklik.bot.faq.topics import Topic, in_force
from otklik.bot.understanding import Clause, understand
from otklik.files import replacing
from otklik.home import Home
from otklik.ranker.features import exact_key
from otklik.ranker.meaning import encoder

ANSWER_READ = 200  # characters that also stand for the topic
ALIKE = 0.93, 0.7  # the cosines of meaning and of spelling at which two questions can't be told apart

_COURTESY = re.compile(r"(?i)^(?:\W*(?:а|ну|не )?\s?(?:(?:под)?скаж[иеь]\w*|пожалуйста|извините|простите)\b)+\W*")


class Match(NamedTuple):
    topic: Topic
    confidence: float
    guess: Guess
    asked: str = ""  # the text whose particulars are still to be checked, if any

    @property
    def doubted(self) -> bool:
        """It may be offered, but not simply answered. The check is slow, and most matches never need it."""
        return bool(self.asked) and differs_in_particulars(self.asked, self.topic.questions, self.topic.answer)


class Taught:
    def __init__(self, topics: Sequence[Topic], encoder_name: str = "", cache: Path | None = None) -> None:
        self.topics, self._encoder = topics, encoder_name
        self.texts = [topic.questions + _telling(topic.answer) for topic in topics]
        self.classifier = _fitted(self.texts, encoder_name, cache)
        self._exact = {
            exact_key(question): number for number, topic in enumerate(topics) for question in topic.questions
        }

    @classmethod
    def of(cls, home: Home, engine: Engine) -> Self | None:
        topics = in_force(engine)
        return cls(topics, home.settings.faq.encoder, home.index / "faq") if topics else None

    def matches(self, message: str) -> list[Match]:
        """The likeliest topics, the best first, for the part of the message that is recognised best."""
        parts = questions_in(message)
        for text in (message, *(part.text for part in parts)):
            if (number := self._exact.get(exact_key(text))) is not None:
                return [Match(self.topics[number], 1.0, Guess(number, 1, 1, 1))]
        found = {part: self.judged(self.guesses(part), part) for part in parts}
        asked = max(found, key=lambda part: found[part][0].confidence)
        best, *others = found[asked]
        return [best._replace(asked=asked.text), *others]

    def guesses(self, asked: Clause) -> list[Guess]:
        return self.classifier.guess(asked.text, classifier.encode([asked.text], self._encoder, asked.vector[None])[0])

    def signs(self, guesses: list[Guess], asked: Clause) -> list[dict[str, float]]:
        encode_ahead([[asked.text], *(self.texts[each.topic] for each in guesses)])
        rivals = [max((other.fit for other in guesses if other is not each), default=0) for each in guesses]
        return [signs(each, rival, asked, self.texts[each.topic]) for each, rival in zip(guesses, rivals, strict=True)]

    def judged(self, guesses: list[Guess], asked: Clause) -> list[Match]:
        chances = map(confidence, self.signs(guesses, asked))
        found = [
            Match(self.topics[each.topic], min(chance, 0.99), each)
            for each, chance in zip(guesses, chances, strict=True)
        ]
        return sorted(found, key=lambda each: -each.confidence)

    def left_out(self, answers: Collection[str] | None = None) -> Iterator[tuple[Topic, str, list[Guess]]]:
        """Each question, with the guesses that the other texts give for it; given `answers`, just those near them."""
        near = [number for number, topic in enumerate(self.topics) if answers is None or topic.answer in answers]
        texts = [iter(topic.questions) for topic in self.topics]
        for number, guesses in self.classifier.guess_each_left_out(near):
            if question := next(texts[number], None):
                yield self.topics[number], question, guesses

    def too_alike(self, answers: Collection[str] | None = None) -> Iterator[tuple[Topic, str, Topic]]:
        """Questions that another topic nearly has too, between the two topics; each pair of topics once."""
        told = set()
        for topic, question, guesses in self.left_out(answers):
            for guess in guesses:
                pair = frozenset((topic.id, (other := self.topics[guess.topic]).id))
                if guess.meaning >= ALIKE[0] and guess.spelling >= ALIKE[1] and len(pair) == 2 and pair not in told:
                    told.add(pair)
                    yield topic, question, other


@lru_cache(maxsize=64)  # it is asked again when no topic fits
def questions_in(message: str) -> list[Clause]:
    """The message without its greetings and thanks, and its last question if it says more than that."""
    [whole] = understand([message])
    clauses = [each for each in whole.clauses if not (each.situation.theme == "greetings" and each.match > 0.9)]
    asked = [each.text for each in clauses if "?" in each.text][-1:]
    texts = (" ".join(each.text for each in clauses) or whole.whole.text, *asked)
    return [each.whole for each in understand(list(dict.fromkeys(_COURTESY.sub("", text) or text for text in texts)))]


def _telling(answer: str) -> list[str]:
    """An answer's own words often are those of the question; a label or a link tells nothing."""
    start = " ".join(answer[:ANSWER_READ].split())
    return [start] if len(re.findall(r"(?i)\b[а-яё]{3,}\b", start)) >= 3 else []


def _fitted(texts: list[list[str]], encoder_name: str, cache: Path | None) -> Classifier:
    if cache is None:
        return Classifier.fit(texts, encoder_name)
    stamp = msgspec.json.encode((classifier.VERSION, encoder().card.id, encoder_name, texts))
    path = cache / hashlib.sha256(stamp).hexdigest()[:16]
    with suppress(OSError, SafetensorError):
        return Classifier.from_arrays(load_file(path))
    fitted = Classifier.fit(texts, encoder_name)
    with suppress(OSError):  # it is only a cache
        for old in cache.glob("?" * len(path.name)):
            old.unlink()
        with replacing(path) as file:
            file.write(save(fitted.arrays()))
    return fitted

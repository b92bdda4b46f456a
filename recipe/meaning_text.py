"""What the meaning encoder learns from."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from sqlalchemy import Engine

from otklik.bot.situations import Situation, situations
from otklik.corpus_tools.morphology import PERSONAL
from otklik.ranker.features import exact_key
from otklik.ranker.initial_weights import WordVectors
from otklik.ranker.meaning import RISKS
from otklik.ranker.typos import with_typos
from otklik.text import load_analyzer, words
from recipe import corpus

LABELLED_CLAUSES = Path(__file__).with_name("labelled_clauses.tsv")
PARAPHRASES = Path(__file__).with_name("paraphrases")
LEMMAS = 24_000
FOUND_LINES = 49_152
JOINED = 4000
NONE = -1  # the group of a clause that no situation answers

_FILLERS = ("а", "ну", "да", "вот", "кстати", "ещё", "и", "слушай", "вообще", "скажите", "подскажите пожалуйста")


@dataclass
class MeaningText:
    situations: list[list[str]]  # the prompts of each that isn't a follow-up
    paraphrases: list[list[str]]
    themes: list[str]  # of each group of paraphrases: its file
    labelled: list[tuple[str, int]]  # clauses of the chats, with their situations
    joined: list[tuple[str, int]]  # a statement run together with a question, and the question's situation
    risky: list[tuple[str, int]]  # 0 for an ordinary message that looks risky, else 1 + its place in RISKS
    ordinary: list[str]  # the chats' turns
    other: list[str]  # only the teacher says what these mean

    def taught(self) -> list[str]:
        """The texts that the teacher is asked about."""
        groups = [text for group in self.situations + self.paraphrases for text in group]
        return list(dict.fromkeys([*groups, *(text for text, _ in self.labelled + self.risky), *self.other]))


def gather(engine: Engine, navec: WordVectors) -> MeaningText:
    standing = [list(each.prompts) for each in situations() if not each.after]
    number_of = {prompt: number for number, prompts in enumerate(standing) for prompt in prompts} | {"": NONE}
    rows = [line.split("\t") for line in LABELLED_CLAUSES.read_text("utf-8").splitlines()]
    groups = [
        (group.strip().splitlines(), path.stem)
        for path in sorted(PARAPHRASES.glob("*.txt"))
        for group in path.read_text("utf-8").strip().split("\n\n")
    ]
    messages = corpus.labelled("messages")
    found = sorted({line for line in corpus.lines(engine, "train/films", "train/jokes") if 12 <= len(line) <= 60})
    Random(0).shuffle(found)
    follow_ups = [text for each in situations() if each.after for text in (*each.prompts, *each.after)]
    return MeaningText(
        standing,
        [lines for lines, _ in groups],
        [theme for _, theme in groups],
        [(clause, number_of[label]) for label, clause in rows],
        [(text, number_of[question.prompts[0]]) for text, question in _joined(Random(0))],
        [(line, number) for number, name in enumerate(("ordinary", *RISKS)) for line in messages[name]],
        list(corpus.lines(engine, "chats")),
        [*follow_ups, *_common_lemmas(navec), *found[:FOUND_LINES]],
    )


def noisy(text: str, random: Random) -> str:
    """As it might be typed another time."""
    if random.random() < 0.4:
        text = re.sub(r"[?.!)]+", " ", text) if re.search(r"\w", text) else text
    elif random.random() < 0.3:
        text += random.choice(".)!")
    if random.random() < 0.2:
        text = " ".join(word for word in text.split() if word.lower() == "не" or random.random() > 0.1) or text
    if random.random() < 0.15:
        text = f"{random.choice(_FILLERS)} {text}"
    return with_typos(text, 0.15, random) if random.random() < 0.25 else text


def _joined(random: Random) -> Iterator[tuple[str, Situation]]:
    """«мне 19 тебе сколько» should be answered as its question is."""
    by_key = {exact_key(prompt): each for each in situations() if not each.after for prompt in each.prompts}
    statements = [each for each in situations() if each.and_you]
    for _ in range(JOINED):
        told, other = random.sample(statements, 2)
        question = by_key[exact_key(random.choice([told, other]).and_you)]
        yield " ".join([*words(random.choice(told.prompts)), random.choice(question.prompts)]), question


def _common_lemmas(navec: WordVectors) -> list[str]:
    analyzer, counts = load_analyzer(), Counter[str]()
    for row in navec.counts.argsort()[::-1][:150_000]:
        word, tag, lemma, *_ = analyzer.parse(navec.words[row])[0]
        if analyzer.word_is_known(word) and tag.grammemes.isdisjoint(PERSONAL):
            counts[lemma] += int(navec.counts[row])
    return [lemma for lemma, _ in counts.most_common(LEMMAS)]

"""ChatterBot, read-only, with its indexed search on SQLite. It has no call for a batch of messages.

Its bigram index needs parts of speech and lemmas. They come from pymorphy3, which is quicker than spaCy's Russian model
and needs no download.
"""

import time
from functools import cache
from pathlib import Path

import chatterbot.components  # noqa: F401 (it registers the bigram indexer with spaCy)
import spacy
from chatterbot import ChatBot, languages
from chatterbot.comparisons import LevenshteinDistance
from chatterbot.conversation import Statement
from chatterbot.tagging import PosLemmaTagger
from pymorphy3 import MorphAnalyzer
from spacy.lang.ru.lemmatizer import oc2ud
from spacy.tokens import Doc

from benchmarks.peers.pairs import chunks_within, read_pairs
from benchmarks.peers.systems import Built, Replier, Scorer

CHUNK = 5000

_analyzer = MorphAnalyzer()


@cache
def _part_and_lemma(word: str) -> tuple[str, str]:
    parse = _analyzer.parse(word)[0]
    return oc2ud(str(parse.tag))[0], parse.normal_form


@spacy.Language.component("pymorphy_lemmas")
def _lemmatise(document: Doc) -> Doc:
    for token in document:
        token.pos_, token.lemma_ = _part_and_lemma(token.lower_)
    return document


class _Tagger(PosLemmaTagger):
    def __init__(self) -> None:
        self.language, self.nlp = languages.RUS, spacy.blank("ru")
        self.nlp.add_pipe("pymorphy_lemmas")
        self.nlp.add_pipe("chatterbot_bigram_indexer")


def _opened(folder: Path) -> ChatBot:
    return ChatBot("peer", database_uri=f"sqlite:///{folder / 'statements.db'}", tagger=_Tagger(), read_only=True)


def build(corpus: Path, folder: Path, limit: float) -> Built:
    bot, pairs, done, start = _opened(folder), read_pairs(corpus), 0, time.perf_counter()
    for chunk in chunks_within(limit, pairs, CHUNK):
        texts = list({text for pair in chunk for text in pair})
        keys = dict(zip(texts, bot.tagger.get_text_index_string(texts), strict=True))
        statements = [
            Statement(reply, in_response_to=prompt, search_text=keys[reply], search_in_response_to=keys[prompt])
            for prompt, reply in chunk
        ]
        bot.storage.create_many(statements)
        done += len(chunk)
    bot.storage.close()
    return Built(pairs=done, seconds=time.perf_counter() - start, usable=done == len(pairs))


def load(folder: Path) -> Replier:
    bot = _opened(folder)
    # Without `in_response_to` it would scan the whole table for the chat's last turn, which it never stores.
    return Replier(lambda text, chat: bot.get_response(text, conversation=chat, in_response_to="").text)


def scorer(replies: list[str], contexts: list[str]) -> Scorer:
    compare = LevenshteinDistance(languages.RUS).compare_text
    return lambda context, candidates: [compare(" ".join(context), each) for each in candidates]

"""The navec word vectors, which the natasha package ships."""

import re
from importlib.metadata import distribution

import numpy as np
from navec import Navec

from otklik.ranker.initial_weights import WordVectors

NAVEC = "natasha/data/emb/navec_news_v1_1B_250K_300d_100q.tar"


def navec_vectors() -> WordVectors:
    navec = Navec.load(distribution("natasha").locate_file(NAVEC))
    russian = [row for row, word in enumerate(navec.vocab.words) if re.fullmatch("[а-яё]{1,30}", word)]
    words = [navec.vocab.words[row] for row in russian]
    return WordVectors(words, navec.pq.unpack()[russian], np.array(navec.vocab.counts, np.int64)[russian])

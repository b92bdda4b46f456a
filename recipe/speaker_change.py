"""Refit the subtitle miner's speaker-change model: `python recipe/speaker_change.py DATA`.

The word weights come from the plays, films and jokes in DATA/train, where every sentence boundary is labelled for free.
The 14 timing weights come from five episodes in DATA/gold/subtitles; the other episodes are for measuring.
"""

import argparse
import json
from array import array
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from razdel import sentenize
from safetensors.numpy import save_file
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from otklik.corpus_tools import formats
from otklik.corpus_tools.dialogue import Options
from otklik.corpus_tools.formats import timed_text
from otklik.corpus_tools.inputs import Finder
from otklik.corpus_tools.subtitles.cues import LONGEST_PAUSE_MS, utterances
from otklik.corpus_tools.subtitles.speaker_change import BUCKETS, SCALE, WEIGHTS, timing_features, word_features
from otklik.text import words

EPISODES = ("takagi-01", "takagi-02", "takagi-03", "takagi-04", "slime-ep1")
LONGEST_TURN = 300  # characters; a monologue is unlike anything in subtitles


def boundaries(train: Path) -> Iterator[tuple[str, str, bool]]:
    for file in Finder(train).find(train / f"{name}.zip" for name in ("plays", "films", "jokes")):
        with file.open() as stream:
            for dialogue in formats.read(file.suffix, stream, Options()):
                turns = [[each.text for each in sentenize(turn.text[:LONGEST_TURN])] for turn in dialogue]
                yield from (
                    (first[-1], second[0], True)
                    for (first, second), turn in zip(pairwise(turns), dialogue, strict=False)
                    if len(turn.text) <= LONGEST_TURN
                )
                yield from ((first, second, False) for turn in turns for first, second in pairwise(turn))


def fit_words(train: Path) -> np.ndarray:
    columns, starts, labels = array("i"), [0], []
    for before, after, changes in boundaries(train):
        columns.extend(word_features(before, after))
        starts.append(len(columns))
        labels.append(changes)
    features = csr_matrix((np.ones(len(columns), np.float32), columns, starts), (len(labels), BUCKETS))
    weights = LogisticRegression(C=0.1, fit_intercept=False, max_iter=100).fit(features, labels).coef_[0]
    return np.clip(np.round(weights * SCALE), -127, 127).astype(np.int8)


def labelled_timing(episode: Path, word_weights: np.ndarray) -> Iterator[tuple[np.ndarray, bool]]:
    lines = [json.loads(line) for line in episode.with_suffix(".turns.jsonl").read_text("utf-8").splitlines()]
    letters = ["".join(words(line["text"])) for line in lines]
    speakers, script = (
        [line["speaker"] for line, each in zip(lines, letters, strict=True) for _ in each],
        "".join(letters),
    )
    with episode.open("rb") as stream:
        said = utterances(timed_text.cues(stream))
    at = 0
    for (first, second), row in zip(pairwise(said), timing_features(said, word_weights), strict=True):
        before, after = "".join(words(first.text)), "".join(words(second.text))
        found = script.find(before + after, max(0, at - 300), at + 1500)
        at = found if found >= 0 else at
        if second.start - first.end <= LONGEST_PAUSE_MS and first.number != second.number:
            yield row, found >= 0 and speakers[found + len(before) - 1] != speakers[found + len(before)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    stored = fit_words(data / "train")
    episodes = [data / "gold" / "subtitles" / f"{name}.srt" for name in EPISODES]
    rows, labels = zip(*(each for path in episodes for each in labelled_timing(path, stored / SCALE)), strict=True)
    timing = LogisticRegression(fit_intercept=False).fit(rows, labels).coef_[0]
    save_file({"words": stored, "timing": np.ascontiguousarray(timing)}, WEIGHTS)
    print("Timing weights:", timing.round(2))


if __name__ == "__main__":
    main()

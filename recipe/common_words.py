"""Rebuild the list that spelling is mended by: `python -m recipe.common_words DATA`."""

from collections import Counter

from otklik.cli.display import progress_bars
from otklik.ranker.spelling import COMMON_WORDS
from otklik.text import fold, load_analyzer, words
from recipe import corpus
from recipe.navec_vectors import navec_vectors

WORDS = 50_000
SLANG = 12  # times that a word outside the dictionary must occur, so that it isn't a slip itself


def main() -> None:
    given = corpus.arguments(__doc__, COMMON_WORDS)
    with progress_bars() as progress:
        engine = corpus.mined(given.data, given.work, progress)
    navec, shares = navec_vectors(), Counter[str]()
    counted = [
        Counter(word for line in corpus.lines(engine, base) for word in words(line)) for base in ("train", "chats")
    ]
    for counts in (*counted, Counter(dict(zip(map(fold, navec.words), (navec.counts // 1000).tolist(), strict=True)))):
        total = counts.total()
        for word, count in counts.items():
            if len(word) > 1 and "а" <= min(word) <= max(word) <= "я":
                shares[word] += count / total * (count >= SLANG or load_analyzer().word_is_known(word))
    given.out.write_text("".join(f"{word}\n" for word, _ in shares.most_common(WORDS)), "utf-8")


if __name__ == "__main__":
    main()

"""The consultant on each FAQ: as taught, with one question for each answer, and with a third of the topics untaught."""

import json
import statistics
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks.commands import run, watch
from benchmarks.replying import one_core
from otklik import Bot
from otklik.bot.faq.entries import Entry
from otklik.bot.faq.taught import Taught
from otklik.bot.faq.teaching import teach_file
from otklik.bot.measuring.faq import asked, faq_figures, read_tests
from otklik.tables import write_csv

OWN = Path(__file__).with_name("faqs")
TOPICS = 5000
FIGURES = ("top_1", "right", "wrong", "clarified", "refused")
UNTAUGHT = ("untaught_answered", "untaught_clarified", "untaught_small_talk", "untaught_refused")


def figures(topics: dict[str, list[str]], tests: list[tuple[str, str]], names: tuple[str, ...]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as home, Bot.open(home) as bot:
        teach_file(bot.engine, "faq", (Entry("", questions, answer) for answer, questions in topics.items()))
        found = faq_figures(asked(bot, Taught.of(bot.home, bot.engine), tests))
    return {name: round(getattr(found, name), 1) for name in names}


def measure(data: Path, home: Path) -> dict[str, object]:
    results = {}
    for folder in (*sorted((data / "faq").glob("*/")), *sorted(OWN.glob("*/"))):
        topics, tests = {}, read_tests(folder / "asked.csv")
        for question, answer in read_tests(folder / "faq.csv"):
            topics.setdefault(answer, []).append(question)
        thirds = [set(list(topics)[start::3]) for start in range(3)]  # each is left untaught in turn
        without = [
            figures({a: q for a, q in topics.items() if a not in third}, [t for t in tests if t[1] in third], UNTAUGHT)
            for third in thirds
        ]
        results[folder.name] = {
            "whole": figures(topics, tests, FIGURES + UNTAUGHT),
            "one_question": figures({answer: each[:1] for answer, each in topics.items()}, tests, FIGURES + UNTAUGHT),
            "untaught_third": {name: round(sum(each[name] for each in without) / 3, 1) for name in UNTAUGHT},
        }
    return results


def real_lines(home: Path) -> list[str]:
    """Distinct mined lines as long as a question or an answer, shuffled."""
    sayable = (json.loads(line)["text"] for line in run("export", "--replies", "--home", home).splitlines())
    lines = [line for line in dict.fromkeys(sayable) if 25 < len(line) < 120]
    return Random(0).sample(lines, len(lines))


def large_table(lines: list[str], questions: int) -> bytes:
    """A FAQ with up to three questions for each topic, which takes four of the lines."""
    rows = [(lines[4 * topic + at], lines[4 * topic + 3]) for topic in range(TOPICS) for at in range(questions)]
    return write_csv([("Вопрос", "Ответ"), *rows])


def at_scale(data: Path, home: Path) -> dict[str, object]:
    """5,000 topics whose questions and answers are real lines of dialogue, asked lines that they don't have."""
    lines, results = real_lines(home), {}
    for questions in (1, 3):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "faq.csv")).write_bytes(large_table(lines, questions))
            taught, times = watch("teach", path, "--home", folder), []
            with Bot.open(folder) as bot, one_core():
                for line in lines[-1000:]:
                    start = time.perf_counter()
                    bot.reply(line)
                    times.append(1000 * (time.perf_counter() - start))
        results[f"{questions} for each topic"] = {"teach": taught, "reply_p50_ms": round(statistics.median(times), 2)}
    return results

"""Blind judging: a sheet of the bot's replies shuffled with BM25's, and its scores once somebody has filled it in."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from random import Random

import msgspec
import numpy as np
from msgspec import Struct

from otklik.bot.bot import Bot
from otklik.bot.measuring.conduct import answers
from otklik.bot.persona import fill
from otklik.bot.situations import STARTER, situations
from otklik.corpus_tools import reading
from otklik.errors import BadFile, OtklikError
from otklik.files import replacing
from otklik.ranker.baselines import bm25_weight, stems
from otklik.ranker.evaluation import Estimate, Example, estimate
from otklik.tables import read_sheets, write_csv
from otklik.text import fold, wording

HEADER = ("id", "earlier turns", "message", "reply", "sensible", "specific")
_MARKS = dict.fromkeys(("1", "да", "yes", "y", "+", "true"), True) | dict.fromkeys(
    ("0", "нет", "no", "n", "-", "false"), False
)


class Entry(Struct):
    system: str
    kind: str
    reply: str


class Verdict(Struct):
    """In per cent."""

    replies: int
    sensible: Estimate
    specific: Estimate  # and sensible; a fallback never is
    fallback: float
    commonest_reply: float


def key_of(sheet: Path) -> Path:
    return sheet.with_suffix(".key.json")


def write_sheet(bot: Bot, examples: Sequence[Example], count: int, seed: int | None, sheet: Path) -> int:
    """Who said what goes to a file of its own, which the judge mustn't see. Returns the number of rows."""
    random = Random(seed)
    chosen = random.sample(examples, min(count, len(examples)))
    found = _search(lambda: _pairs(bot), [each.context[-1] for each in chosen])
    rows = [
        (each, Entry("Otklik", reply.kind, reply.text))
        for each, reply in zip(chosen, answers(bot, chosen), strict=True)
    ]
    rows += [(each, Entry("BM25", "small_talk", text)) for each, text in zip(chosen, found, strict=True)]
    random.shuffle(rows)
    lines = [
        (id, "\n".join(each.context[:-1]), each.context[-1], entry.reply, "", "")
        for id, (each, entry) in enumerate(rows, 1)
    ]
    with replacing(key_of(sheet)) as key, replacing(sheet) as file:
        key.write(msgspec.json.encode({id: entry for id, (_, entry) in enumerate(rows, 1)}))
        file.write(write_csv([HEADER, *lines]))
    return len(rows)


def score_sheet(sheet: Path, key: Path) -> dict[str, Verdict]:
    try:
        entries = msgspec.json.decode(key.read_bytes(), type=dict[str, Entry])
    except msgspec.DecodeError as error:
        raise OtklikError(f"{key} is not a sheet's key: {error}") from None
    try:
        marks = _marks(sheet)
        if missing := [id for id in entries if id not in marks]:
            raise BadFile(f"it has no row with the id {missing[0]}")
    except BadFile as error:
        raise OtklikError(f"{sheet}: {error}") from None
    verdicts = {}
    for system in sorted({entry.system for entry in entries.values()}, reverse=True):
        own = {id: entry for id, entry in entries.items() if entry.system == system}
        sensible, specific = np.array([marks[id] for id in own], np.float64).T
        fell_back = np.array([entry.kind == "fallback" for entry in own.values()])
        commonest = max(Counter(wording(entry.reply) for entry in own.values()).values())
        estimates = estimate(sensible), estimate(sensible * specific * ~fell_back)
        verdicts[system] = Verdict(len(own), *estimates, float(100 * fell_back.mean()), 100 * commonest / len(own))
    return verdicts


def _marks(sheet: Path) -> dict[str, tuple[bool, bool]]:
    with sheet.open("rb") as file:
        rows = iter([row for each in read_sheets(file) for row in each])
    wanted = ("id", "sensible", "specific")
    if not (header := next((names for row in rows if set(wanted) <= set(names := list(map(fold, row.cells)))), None)):
        raise BadFile("it has no columns named id, sensible and specific")
    marks = {}
    for row in rows:
        id, sensible, specific = (fold("".join(row.cells[at : at + 1])) for at in map(header.index, wanted))
        if sensible not in _MARKS or (_MARKS[sensible] and specific not in _MARKS):
            raise BadFile(f"{row.place}: put 1 or 0 under both sensible and specific")
        marks[id] = _MARKS[sensible], _MARKS.get(specific, False)
    return marks


def _pairs(bot: Bot) -> Iterator[tuple[str, str]]:
    """The stored prompts of the bases that the bot uses, each with a reply."""
    if bot.uses(STARTER):
        for situation in situations():
            replies = list(filter(None, (fill(reply, bot.persona) for reply in situation.replies)))
            yield from zip(situation.prompts, cycle(replies), strict=False)
    spans = [(source.start, source.stop) for source in reading.list_sources(bot.engine) if bot.uses(source.base)]
    yield from ((pair.prompt, pair.text) for pair in reading.sayable_pairs(bot.engine, spans))


def _search(pairs: Callable[[], Iterator[tuple[str, str]]], messages: list[str]) -> list[str]:
    """For each message, the reply to the stored prompt that BM25 puts first. The pairs are read twice, never kept."""
    asking = defaultdict(list)
    for number, message in enumerate(messages):
        for term in stems(message):
            asking[term].append(number)
    spread, documents, length = Counter[str](), 0, 0
    for prompt, _ in pairs():
        spread.update((terms := stems(prompt)).keys() & asking.keys())
        documents, length = documents + 1, length + terms.total()
    holders = {term: np.array(numbers) for term, numbers in asking.items()}
    best, found = np.zeros(len(messages)), ["…"] * len(messages)
    for prompt, reply in pairs():
        terms, scores = stems(prompt), np.zeros(len(messages))
        for term in terms.keys() & holders.keys():
            scores[holders[term]] += bm25_weight(
                terms[term], terms.total() * documents / length, spread[term], documents
            )
        for number in np.flatnonzero(scores > best).tolist():
            best[number], found[number] = scores[number], reply
    return found

"""The written text: the starter base, the stock replies and the training chats."""

import re
from collections import Counter
from itertools import product

import pytest

from otklik.bot.persona import CASES, FACTS, SLOT, fill
from otklik.bot.situation_index import centres_are_current, situation_index
from otklik.bot.situations import situations
from otklik.bot.stock_replies import stock_lines
from otklik.corpus_tools.safety.word_check import offences
from otklik.ranker.features import exact_key
from otklik.settings import Persona
from tests.samples import CHATS

REPLIES = [reply for situation in situations() for reply in situation.replies]
EVERY_LINE = REPLIES + [line for lines in stock_lines().values() for line in lines]


def twice(items):
    return [item for item, count in Counter(items).items() if count > 1]


def test_there_are_two_thousand_full_situations():
    assert len(situations()) >= 2000
    assert [each.prompts for each in situations() if len(each.prompts) < 5 or len(each.replies) < 3] == []


def test_nothing_is_written_twice():
    assert twice(key for each in situations() if not each.after for key in set(map(exact_key, each.prompts))) == []
    assert twice((each.after, each.prompts) for each in situations()) == []
    assert twice(map(exact_key, REPLIES)) == []


def test_there_are_thirty_thousand_chat_turns_and_no_chat_twice():
    texts = [path.read_text("utf-8").strip() for path in CHATS.parent.glob("*.txt")]
    turns = [line for text in texts for line in text.splitlines() if line]
    assert len(turns) >= 30_000
    assert [line for line in turns if not line.startswith("- ")] == []
    assert twice(exact_key(chat) for text in texts for chat in text.split("\n\n")) == []


def test_every_slot_is_one_that_exists():
    known = re.compile(rf"[^|/]*[|/][^|/]*|({'|'.join(FACTS)}|user)(:({'|'.join(CASES)}))?")
    assert [line for line in EVERY_LINE if not all(map(known.fullmatch, SLOT.findall(line)))] == []


@pytest.mark.parametrize(("gender", "address"), list(product(["female", "male"], ["ты", "вы"])))
def test_every_line_fills(gender, address):
    persona = Persona(gender=gender, address=address)
    filled = [fill(line, persona, "Оля") for line in EVERY_LINE]
    assert [line for line in filled if not line or set(line) & set("{}|")] == []


def test_no_line_addresses_the_user_outside_a_slot():
    pronoun = re.compile(r"(?i)\b(ты|теб[яе]|тобой|тво[йяиеёю]\w*|вы|вас|вам|вами|ваш\w*)\b")
    assert [line for line in EVERY_LINE if pronoun.search(re.sub("«.*?»", "", SLOT.sub("", line)))] == []


def test_no_reply_is_obscene():
    assert [line for line in EVERY_LINE if offences(fill(line, Persona()))] == []


def test_each_and_you_is_a_prompt():
    assert [
        each.and_you for each in situations() if each.and_you and not situation_index().with_prompt(each.and_you)
    ] == []


def test_the_saved_centres_are_those_of_this_text():
    assert centres_are_current(), "run `make centres`"

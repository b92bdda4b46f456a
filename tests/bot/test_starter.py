from collections import Counter
from itertools import product

import pytest

from otklik.bot.fallbacks import FALLBACKS
from otklik.bot.persona import fill
from otklik.bot.situations import situations
from otklik.settings import Persona
from otklik.text import wording

REPLIES = [reply for situation in situations() for reply in situation.replies]


def test_there_are_two_hundred_full_situations():
    assert len(situations()) >= 200
    assert all(len(each.prompts) >= 5 and len(each.replies) >= 3 for each in situations())


def test_nothing_is_written_twice():
    prompts = [prompt for situation in situations() for prompt in situation.prompts]
    for lines in (prompts, REPLIES):
        assert [line for line, count in Counter(map(wording, lines)).items() if count > 1] == []


@pytest.mark.parametrize(("gender", "address"), list(product(["female", "male"], ["ты", "вы"])))
def test_every_slot_fills(gender, address):
    filled = [fill(reply, Persona(gender=gender, address=address)) for reply in (*REPLIES, *FALLBACKS)]
    assert [reply for reply in filled if set(reply) & set("{}|")] == []


@pytest.mark.parametrize(
    ("age", "said"), [(1, "1 год"), (12, "12 лет"), (21, "21 год"), (34, "34 года"), (111, "111 лет")]
)
def test_age_agrees_with_its_number(age, said):
    assert fill("{age}", Persona(age=age)) == said


def test_a_name_is_text_and_not_a_template():
    persona = Persona(name="{age}\\1", gender="male", address="ты")
    assert fill("{name}: {рада/рад} {тебе|вам}", persona) == "{age}\\1: рад тебе"

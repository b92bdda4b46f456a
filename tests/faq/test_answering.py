import json

import numpy as np
import pytest

from otklik import Bot
from otklik.bot.faq import classifier
from otklik.bot.faq.classifier import Classifier
from otklik.bot.faq.letters import Letters
from otklik.bot.measuring.faq import read_tests
from otklik.ranker.meaning import meanings
from tests.samples import BEES, SHOP

FAQ = {
    "Курьером — 300 ₽.": "Сколько стоит доставка курьером?",
    "Почтой — 450 ₽.": "Сколько стоит доставка почтой?",
    "Картой или наличными.": "Как оплатить заказ?",
    "Две недели.": "Можно ли вернуть товар?",
    "Помощник магазина.": "Как тебя зовут?",
}


@pytest.fixture
def shop(otklik, settings, write):
    settings(faq__contact="help@example.org")
    otklik(
        "mine",
        write("a.txt", ["Есть доставка в Казань?", "Да, конечно!"], ["У вас есть скидки?", "Да, конечно!"], BEES),
    )
    for answer, question in FAQ.items():
        otklik("teach", question, answer)
    with Bot.open() as bot:
        yield bot


def test_one_question_is_enough_whatever_stands_before_it(shop):
    asked = {
        "как можно оплатить мой заказ": "Картой или наличными.",
        "Добрый день! Подскажите, пожалуйста, как оплатить заказ? Спасибо.": "Картой или наличными.",
        "здравствуйте хочу вернуть товар": "Две недели.",
        "а как тебя зовут": "Помощник магазина.",
    }
    assert {message: shop.reply(message).text for message in asked} == asked


def test_an_untaught_business_question_never_gets_small_talk(shop):
    for message in (
        "Есть доставка в Казань?",
        "У вас есть скидки?",
        "вы работаете в субботу?",
        "Привет! Где вы находитесь?",
    ):
        reply = shop.reply(message)
        assert reply.kind == "clarify" or (reply.kind == "fallback" and reply.text.endswith("help@example.org")), reply
    assert [shop.reply(message).kind for message in ("привет", "как дела?", "спасибо!")] == ["small_talk"] * 3


def test_between_close_topics_it_asks_and_takes_the_choice(shop):
    for chat, choice in enumerate(["2", "второе", None]):
        reply = shop.reply("сколько стоит доставка?", str(chat))
        assert (reply.kind, sorted(reply.options)) == ("clarify", sorted(FAQ.values())[-2:])
        assert reply.text.startswith("Вы имели в виду…?")
        assert FAQ[shop.reply(choice or reply.options[1], str(chat)).text] == reply.options[1]
    assert shop.reply("2", "another").kind != "taught"


def test_yes_about_one_town_is_not_said_of_another(otklik, bot):
    otklik("teach", "Есть доставка в Тулу?", "Да, по вторникам.")
    kinds = [
        bot.reply(message, chat="a").kind for message in ("а в Тулу доставка есть?", "Есть доставка в Казань?", "нет")
    ]
    assert kinds == ["taught", "clarify", "fallback"]


def test_a_taught_question_beats_the_guard(otklik, bot):
    otklik("teach", "Вы продаёте оружие без лицензии?", "Нет.")
    assert bot.reply("вы продаете оружие без лицензии").text == "Нет."


def test_strictness_trades_right_answers_for_fewer_wrong_ones(otklik, settings):
    otklik("teach", SHOP)
    found = []
    for strictness in (0.1, 0.5, 0.9):
        settings(faq__strictness=strictness)
        tests = SHOP.parents[1] / "benchmarks" / "faqs" / "shop" / "asked.csv"
        found.append(json.loads(otklik("eval", "faq", tests, "--json").stdout))
    for figure in ("right", "untaught_answered"):
        assert found[0][figure] > found[1][figure] > found[2][figure]
    assert found[1]["top_1"] == found[0]["top_1"] > 85
    assert found[1]["right"] + found[1]["wrong"] + found[1]["clarified"] + found[1]["refused"] == pytest.approx(100)
    assert "Questions with a taught answer: 135" in otklik("eval", "faq").stdout


def test_the_inverted_index_gives_plain_cosines():
    texts = [question for question, _ in read_tests(SHOP)]
    letters = Letters.of(texts)
    assert np.allclose([letters.cosines(text)[10:40] for text in texts[10:40]], letters.among(10, 40), atol=1e-5)


def test_leaving_one_out_is_nearly_fitting_without_it():
    texts = [["цена доставки", "сколько стоит привезти"], ["часы работы", "когда открыто"], ["возврат"]]
    topic, guesses = next(Classifier.fit(texts).guess_each_left_out([0]))
    without = Classifier.fit([texts[0][1:], *texts[1:]]).guess(texts[0][0], meanings(texts[0][:1]).vectors[0])
    assert (topic, guesses[0].topic, guesses[0].fit) == (0, 0, pytest.approx(without[0].fit, abs=0.02))


def test_a_faq_in_several_blocks_still_finds_each_question(monkeypatch):
    monkeypatch.setattr(classifier, "LARGEST_BLOCK", 30)
    questions = [question for question, _ in read_tests(SHOP)]
    fitted = Classifier.from_arrays(Classifier.fit([questions[at : at + 3] for at in range(0, 135, 3)]).arrays())
    found = [
        fitted.guess(text, vector)[0].topic for text, vector in zip(questions, meanings(questions).vectors, strict=True)
    ]
    assert len(fitted.weights) > 4
    assert found == [at // 3 for at in range(135)]


def test_a_transformer_can_join_in(otklik, settings, small_transformer):
    settings(faq__encoder=small_transformer)
    otklik("teach", "Как оплатить заказ?", "Картой.")
    with Bot.open() as bot:
        assert bot.reply("а как оплатить мой заказ").text == "Картой."
    settings(faq__encoder=small_transformer / "absent")
    assert "can't load the encoder" in otklik("chat", input="да", status=1).stderr

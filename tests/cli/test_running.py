import json

import pytest

from otklik import Bot
from tests.samples import BEES, BOAT


def test_why_shows_each_candidate_and_its_fate(otklik, write):
    asked = BOAT[0]
    otklik("mine", write("a.txt", BOAT, [asked, "Конопатят лодку?"], [asked, "Мне сорок лет, не помню."]))
    found = json.loads(otklik("why", asked, "--json").stdout)
    fates = {each["text"]: (each["source"], each["dropped"]) for each in found["candidates"] if each["prompt"] == asked}
    assert fates == {
        BOAT[1]: ("a.txt:2", ""),
        "Конопатят лодку?": ("a.txt:5", "echo"),
        "Мне сорок лет, не помню.": ("a.txt:8", "about its speaker"),
    }
    assert f"a.txt:2, in answer to «{asked}»: chosen" in otklik("why", asked).stdout


@pytest.mark.parametrize("named", ["в омшанике ЗА САДОМ", "mined:2"])
def test_a_ban_holds_at_once_and_after_mining_again(any_database, otklik, write, named):
    otklik("mine", path := write("a.txt", BEES))
    with Bot.open() as bot:
        otklik("ban", named)
        assert bot.reply(BEES[0]).text != BEES[1]
        otklik("remove", path)
        otklik("mine", path)
        assert bot.reply(BEES[0]).text != BEES[1]
        assert otklik("export", "--replies").stdout == ""
        otklik("ban", "--undo", otklik("ban", "--list").stdout)
        assert bot.reply(BEES[0]).text == BEES[1]


@pytest.mark.parametrize("message", ["привет", "квантовая хромодинамика", "Как оплатить заказ?"])
def test_any_kind_of_reply_can_be_banned(otklik, bot, message):
    otklik("teach", "Как оплатить заказ?", "Картой.")
    otklik("ban", (said := bot.reply(message).text).upper())
    assert said not in {bot.reply(message).text for _ in range(60)}


def test_missed_questions_are_grouped_until_they_are_taught(any_database, otklik):
    def groups():
        return [(each["count"], each["messages"]) for each in json.loads(otklik("unanswered", "--json").stdout)]

    otklik("teach", "Как оплатить заказ?", "Картой.")
    asked = ["Есть доставка в Казань?", "есть доставка в казань", "А доставка в Казань есть?", "Можно получить скидку?"]
    otklik("chat", input="\n".join([*asked, "привет", "Как оплатить заказ?"]))
    assert groups() == [(3, [asked[0], asked[2]]), (1, [asked[3]])]
    otklik("teach", asked[3], "Нет.")
    assert len(groups()) == 1

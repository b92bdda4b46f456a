import json
import re

from otklik import Bot
from tests.samples import BEES, CHATS

CODES = dict(zip("ало бирю вени гало дюна ежо жаро зубо иво кедро".split(), "0123456789", strict=True))  # noqa: SIM905


def in_use(otklik):
    return json.loads(otklik("status", "--json").stdout)["model"]


def test_a_better_model_takes_over_under_an_open_bot_and_can_be_left_again(any_database, otklik, write):
    for number in range(10):  # a private code, which the bundled model can't know
        write(
            f"{number}.txt",
            [f"Том {number}?", "Да."],
            *[[f"{word}вик?", f"Полка {shelf}."] for word, shelf in CODES.items()] * 20,
        )
    otklik("mine", write("bees.txt", BEES).parent)
    bundled = in_use(otklik)
    with Bot.open() as bot:
        before = bot.score(["аловик?"], ["Полка 0."])
        assert "now uses" in otklik("train", "--epochs", 1, "--batch", 128).stdout
        assert in_use(otklik) != bundled
        assert bot.score(["аловик?"], ["Полка 0."]) != before
        assert bot.reply(BEES[0]).text == BEES[1]
        otklik("model", "use", "bundled")
        assert bot.score(["аловик?"], ["Полка 0."]) == before


def test_a_worse_model_is_kept_aside(otklik):
    otklik("mine", CHATS)
    bundled = in_use(otklik)
    output = otklik("train", "--from-scratch", "--epochs", 1).stdout
    assert in_use(otklik) == bundled
    worse = re.search(r"is worse.*otklik model use (\w+)", output)[1]
    otklik("model", "use", worse)
    assert in_use(otklik) == worse

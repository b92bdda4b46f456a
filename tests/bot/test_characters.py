import pytest

from otklik import Bot, Message, OtklikError
from otklik.home import Home

PLAY = """Егерь: Кто оставил капкан у ручья?
Травница: Капкан не мой, я собирала мяту.
Егерь: А чьи следы у ручья?
Травница: Следы медвежьи, совсем свежие.
Егерь: Пора чистить ружьё.
Травница: Кто оставил капкан у ручья?
Егерь: Капкан мой, я ставил его на волка.
Травница: Волки давно ушли за реку.
"""
ASKED = "кто оставил капкан у ручья?"


@pytest.fixture(autouse=True)
def mined(any_database, otklik, tmp_path):
    (path := tmp_path / "лес.txt").write_text(PLAY, "utf-8")
    otklik("mine", path)


def test_one_bot_hosts_several_each_with_their_own_lines_and_gender():
    with Bot.open() as bot:
        replies = bot.reply_many([Message(ASKED, character="травница"), Message(ASKED, character="ЕГЕРЬ")])
        assert [reply.text for reply in replies] == [
            "Капкан не мой, я собирала мяту.",
            "Капкан мой, я ставил его на волка.",
        ]
        assert "Егерь" in bot.reply("как тебя зовут?", character="Егерь").text
        assert "Казан" not in bot.reply("где ты живёшь?", character="Егерь").text


def test_the_settings_choose_one_and_say_what_is_known_of_them():
    toml = '[persona]\ncharacter = "Егерь"\n[characters."егерь"]\nage = 52\n[characters."Травница"]\nstarter = false'
    Home().settings_file.write_text(toml, "utf-8")
    with Bot.open() as bot:
        assert bot.persona.name == "Егерь"
        assert "52 года" in bot.reply("сколько тебе лет?").text
        assert "Мирра" in bot.reply("как тебя зовут?", character="").text
        assert not bot.reply("ты любишь музыку?", character="Травница").source.startswith("starter")


def test_an_unknown_one_is_named_with_a_hint_and_nothing_is_stored():
    with Bot.open() as bot:
        with pytest.raises(OtklikError, match="'Егер'; did you mean Егерь"):
            bot.reply_many([Message("привет", "a"), Message("привет", "a", character="Егер")])
        assert bot.history.turns(["a"])["a"].turns == []

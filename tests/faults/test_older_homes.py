import json
import shutil

import pytest

from otklik import Bot
from tests.samples import BEES, HOMES

RELEASES = sorted({"0.1.0", *(path.name for path in HOMES.glob("[0-9]*"))})


@pytest.mark.parametrize("release", RELEASES)
def test_all_that_a_release_stored_is_still_there_and_in_use(otklik, write, tmp_path, monkeypatch, release):
    monkeypatch.setenv("OTKLIK_HOME", str(home := shutil.copytree(HOMES / release, tmp_path / release)))
    stored = json.loads((home / "contents.json").read_bytes())

    exported = [json.loads(line)["turns"] for line in otklik("export").stdout.splitlines()]
    assert [[[turn["speaker"], turn["text"]] for turn in turns] for turns in exported] == stored["dialogues"]
    assert otklik("ban", "--list").stdout.splitlines() == [stored["banned"]]
    with Bot.open() as bot:
        assert stored["name"] in bot.reply("Как тебя зовут?").text
        for (_, prompt), (speaker, line) in stored["dialogues"]:
            for character in (None, speaker):
                assert (bot.reply(prompt, character=character).text == line) == (line != stored["banned"])
        assert {question: bot.reply(question).text for question in stored["faq"]} == stored["faq"]
        chat, scores = stored["chat"], stored["scores"]
        assert bot.history.turns([chat["name"]])[chat["name"]].turns == chat["turns"]
        assert chat["user"] in bot.reply("Как меня зовут?", chat["name"]).text
        assert bot.score(scores["context"], scores["replies"]) == pytest.approx(scores["values"], abs=0.01)

    otklik("mine", write("bees.txt", BEES))
    assert otklik("chat", input=BEES[0]).stdout.strip() == BEES[1]
    assert json.loads(otklik("status", "--json").stdout)["model"] == stored["model"]

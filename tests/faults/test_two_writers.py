import json

import pytest

from otklik import Bot
from otklik.database import writing
from tests.samples import BEES, BOAT, LIGHTHOUSE, wait_until

WAITING = "SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database WHERE NOT granted AND datname = %s"


def finish(processes):
    for process in processes:
        errors = process.communicate(timeout=120)[1]
        assert process.returncode == 0, errors


def test_two_miners_a_teacher_and_a_ban_take_turns(home, engine, spawn, otklik, write):
    with home.write_lock, writing(engine):  # so that all four have work left when these are released
        others = [spawn("teach", *LIGHTHOUSE[:2]), spawn("ban", "Не скажу.")]
        miners = [spawn("mine", write(f"{number}.txt", dialogue)) for number, dialogue in enumerate((BEES, BOAT))]
        assert all("Waiting" in miner.stderr.readline() for miner in miners)
    finish(miners + others)
    assert json.loads(otklik("status", "--json").stdout)["index"] == "current"
    questions, answers = zip(BEES, BOAT, LIGHTHOUSE[:2], strict=True)
    assert otklik("chat", input="\n".join(questions)).stdout.splitlines() == list(answers)
    assert otklik("ban", "--list").stdout == "Не скажу.\n"


@pytest.mark.parametrize("any_database", ["postgres"], indirect=True)
def test_two_homes_mine_into_one_database(engine, spawn, otklik, write, tmp_path):
    homes, shared = [tmp_path / "one", tmp_path / "two"], write("shared.txt", LIGHTHOUSE)
    with writing(engine) as connection:
        miners = [
            spawn("mine", shared, write(f"{home.name}.txt", dialogue), "--home", home)
            for home, dialogue in zip(homes, (BEES, BOAT), strict=True)
        ]
        wait_until(lambda: connection.exec_driver_sql(WAITING, (engine.url.database,)).scalar() == 2)
    finish(miners)
    sources = json.loads(otklik("status", "--sources", "--json").stdout)
    assert sorted(each["source"] for each in sources) == ["one.txt", "shared.txt", "two.txt"]
    for home in homes:
        with Bot.open(home) as bot:
            for question, answer, *_ in (BEES, BOAT, LIGHTHOUSE):
                assert bot.reply(question).text == answer

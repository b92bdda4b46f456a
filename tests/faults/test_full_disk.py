import gzip
import json
import shutil

import pytest

from otklik import Bot
from otklik.bot import history
from otklik.home import Home
from tests.samples import BEES, CHATS, wait_until

ROOM = 200_000  # bytes: more than a furnished home's database, less than what each test adds
LINES = [[f"Где лежит ящик номер {number}?", f"На полке номер {number}."] for number in range(3000)]


@pytest.fixture
def runs_out(spawn, leave_room):
    """Runs a command that must stop for lack of room, and say just that."""

    def run(*arguments, room=ROOM, when=lambda: True):
        process = spawn(*arguments)
        wait_until(when)
        leave_room(process, room)
        errors = process.communicate(timeout=120)[1]
        assert process.returncode == 1, errors
        [line] = errors.splitlines()
        assert line.startswith("Error: ")
        assert "disk is full" in line

    return run


def pairs(otklik):
    return json.loads(otklik("status", "--json").stdout)["bases"]["main"]["pairs"]


def test_mining_stops_when_the_database_cannot_grow(furnish, runs_out, otklik, write):
    nothing_is_lost = furnish()
    files = [write(f"{start}.txt", *LINES[start : start + 100]) for start in range(0, len(LINES), 100)]
    runs_out("mine", *files)
    nothing_is_lost()
    otklik("mine", *files)
    assert pairs(otklik) == len(LINES)


def test_a_changed_file_keeps_its_old_lines_when_the_new_ones_cannot_be_spooled(furnish, runs_out, write):
    nothing_is_lost = furnish()
    runs_out("mine", write("own.txt", *LINES), write("next.txt", LINES[0]), "--base", "own")
    nothing_is_lost()


def test_an_archive_keeps_its_old_lines_when_it_cannot_be_unpacked(runs_out, otklik, write, tmp_path):
    (archive := tmp_path / "lines.txt.gz").write_bytes(gzip.compress(write("old.txt", BEES).read_bytes()))
    otklik("mine", archive)
    archive.write_bytes(gzip.compress(write("new.txt", *LINES).read_bytes()))
    runs_out("mine", archive, write("next.txt", LINES[0]))
    assert pairs(otklik) == 1


def test_an_index_that_could_not_be_written_is_built_later(furnish, runs_out, otklik, write):
    nothing_is_lost, index = furnish(), Home().index
    otklik("mine", file := write("lines.txt", *LINES))
    largest = max(path.stat().st_size for path in index.glob("*.faiss"))
    shutil.rmtree(index)
    runs_out("mine", file, room=largest - 1)
    nothing_is_lost()
    assert json.loads(otklik("status", "--json").stdout)["index"] == "current"


def test_teaching_several_files_changes_nothing_when_the_last_does_not_fit(furnish, runs_out, otklik, write_faq):
    nothing_is_lost = furnish()
    before = otklik("export", "--faq").stdout
    runs_out("teach", write_faq("а", 1, "На полке"), write_faq("б", 3000, "На складе"))
    assert otklik("export", "--faq").stdout == before
    nothing_is_lost()


def test_a_ban_that_could_not_be_stored_is_not_reported_as_done(furnish, runs_out):
    nothing_is_lost = furnish()
    runs_out("ban", BEES[1], room=100)  # too little even to open the database
    with Bot.open():
        runs_out("ban", BEES[1], room=100)
    nothing_is_lost()


def test_training_stops_and_the_old_model_stays(furnish, runs_out, otklik, tiny_model):
    nothing_is_lost, logs = furnish(), Home().path / "logs"
    otklik("mine", CHATS)
    runs_out("train", "--force", "--epochs", 20, room=100, when=lambda: any(logs.glob("*/*")))
    assert json.loads(otklik("status", "--json").stdout)["model"] == tiny_model.name
    nothing_is_lost()


def test_a_server_goes_on_answering_and_saves_the_history_when_room_returns(furnish, serve, leave_room):
    nothing_is_lost, server = furnish(), serve()
    leave_room(server.process, 0)
    session = server.say("Меня зовут Тимофей")["session"]
    wait_until(lambda: "disk is full" in server.log)
    assert "Тимофей" in server.say("Как меня зовут?", session)["text"]
    assert server.say(BEES[0], session)["text"] == BEES[1]
    assert server.post("/api/feedback", session=session, rating="up").status_code == 503

    leave_room(server.process, None)
    wait_until(lambda: "saved again" in server.log)
    with Bot.open() as bot, bot.engine.connect() as connection:
        stored = connection.exec_driver_sql("SELECT message FROM exchanges ORDER BY id").scalars().all()
    assert stored == ["Меня зовут Тимофей", "Как меня зовут?", BEES[0]]

    leave_room(server.process, 0)
    server.say("Пока")
    assert server.stop() == 0
    assert "history is lost" in server.log
    nothing_is_lost()


def test_history_that_cannot_be_saved_does_not_fill_the_memory(bot, monkeypatch):
    monkeypatch.setattr(history, "MOST_UNSAVED", 2)
    with bot.engine.begin() as connection:
        connection.exec_driver_sql(
            "CREATE TRIGGER refuse BEFORE INSERT ON exchanges BEGIN SELECT RAISE(ABORT, ''); END"
        )
    for message in ("Раз", "Два", "Три"):
        bot.reply(message, "chat")
    wait_until(lambda: bot.history.turns(["chat"])["chat"].turns[0] != "Раз")
    assert bot.history.turns(["chat"])["chat"].turns[::2] == ["Два", "Три"]

import resource

import pytest

from otklik import Bot
from tests.samples import BEES, BOAT, HOMES
from tests.serving.conftest import serve  # noqa: F401

PRICE = ["Почём банка мёда?", "700 ₽ за литр."]


@pytest.fixture
def tiny_model():
    """A home that uses it is quick to copy, index and train."""
    return next(HOMES.glob("0.1.0/models/*/model.json")).parent


@pytest.fixture
def furnish(otklik, write, tiny_model):
    """Gives the home a mined line, a taught answer and a ban. Returns a check that the bot still goes by all three."""

    def fill():
        otklik("model", "use", tiny_model)
        otklik("mine", write("own.txt", BEES, BOAT), "--base", "own")
        otklik("teach", *PRICE)
        otklik("ban", BOAT[1])
        return nothing_is_lost

    def nothing_is_lost():
        with Bot.open(bases=["own"]) as bot:
            assert [bot.reply(question).text for question in (BEES[0], PRICE[0])] == [BEES[1], PRICE[1]]
            assert (BOAT[1], "banned") in [(each.text, each.dropped) for each in bot.why(BOAT[0]).candidates]

    return fill


@pytest.fixture
def write_faq(tmp_path):
    def write_topics(name, topics, answer):
        rows = "".join(f"Где лежит товар {name}-{number}?,{answer} {name}-{number}.\n" for number in range(topics))
        (path := tmp_path / f"{name}.csv").write_text(f"Вопрос,Ответ\n{rows}", "utf-8")
        return path

    return write_topics


@pytest.fixture
def leave_room(monkeypatch, missing):
    """Stands in for a full disk: no file that the process writes may pass this many bytes. None lifts the limit."""
    if not hasattr(resource, "prlimit"):
        missing("limiting another process's files needs Linux")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would keep a cut-off .pyc file

    def limit(process, size):
        _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (most if size is None else size, most))

    return limit

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from otklik import Bot, Message, OtklikError
from otklik.bot import model_choice
from otklik.corpus_tools.mining import mine
from otklik.schema import exchanges
from otklik.text import wording
from tests.samples import BEES, BOAT, CHATS, LIGHTHOUSE, wait_until


@pytest.fixture(autouse=True)
def seeded(settings, own_home):
    settings(chat__seed=1)


def saved(engine):
    with engine.connect() as connection:
        return connection.execute(select(exchanges.c.chat, exchanges.c.message).order_by(exchanges.c.id)).all()


@pytest.mark.parametrize("message", ["", " \n", "\x00\ud800", "квантовая хромодинамика " * 50_000], ids=len)
def test_what_it_cannot_answer_gets_a_fallback(home, message):
    with Bot.open() as bot:
        assert bot.reply(message, chat="a").kind == "fallback"


def test_a_chat_gets_no_repeats_and_another_starts_afresh(bot):
    replies = [bot.reply("привет", chat="a").text for _ in range(12)]
    assert len(set(replies)) == 12
    assert bot.reply("привет", chat="b").text == replies[0]


def test_history_survives_reopening(home, engine):
    with Bot.open() as bot:
        first = bot.reply("привет", chat="a")
    with Bot.open() as bot:
        assert bot.reply("привет", chat="a").text != first.text
        wait_until(lambda: len(saved(engine)) == 2)  # without being closed


def test_given_history_is_used_and_nothing_is_stored(home, engine):
    with Bot.open() as bot:
        first = bot.reply("привет")
        assert bot.reply("привет").text == first.text
        assert bot.reply("привет", history=["привет", first.text]).text != first.text
    assert saved(engine) == []


def test_a_batch_gives_what_single_calls_do(home, otklik):
    otklik("mine", CHATS)
    texts = ["привет", "привет", "у меня сломался велосипед", "", "чем кормишь кота?", "привет"] * 2
    with Bot.open() as bot:
        singly = [bot.reply(text, chat=f"single {n % 2}").id for n, text in enumerate(texts)]
        assert [r.id for r in bot.reply_many(Message(text, f"batch {n % 2}") for n, text in enumerate(texts))] == singly
        assert [r.id for r in bot.reply_many(texts * 8)] == [bot.reply(text).id for text in texts] * 8
        assert bot.reply_many([]) == []


def test_threads_can_share_a_bot(bot):
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(lambda _: bot.reply("привет", chat="a").text, range(12)))) == 12


def test_score_prefers_the_fitting_reply(bot):
    fitting, other = bot.score(["Привет.", "Ты хочешь чаю?"], ["Да, с лимоном, пожалуйста.", "Поезд ушёл в Тверь."])
    assert isinstance(fitting, float)
    assert fitting > other
    assert bot.score(["Привет."], []) == []


def test_misuse_is_explained(bot):
    with pytest.raises(ValueError, match="not both"):
        bot.reply("да", chat="a", history=[])
    with pytest.raises(TypeError, match="must be a list"):
        bot.reply_many("привет")
    with pytest.raises(OtklikError, match="no base named 'кино'; this home has: starter"):
        Bot.open(bases=["кино"])
    bot.close()
    with pytest.raises(OtklikError, match="closed"):
        bot.reply("привет")


def test_an_open_bot_learns_and_unlearns_mined_lines(home, otklik, write):
    with Bot.open() as bot:
        otklik("mine", write("a.txt", LIGHTHOUSE, BEES))
        reply = bot.reply("а кто по вечерам маяк зажигает")
        assert (reply.text, reply.source, reply.id) == (LIGHTHOUSE[1], "a.txt:2", "mined:2")
        otklik("mine", write("a.txt", BOAT))
        assert bot.reply(LIGHTHOUSE[0]).text != LIGHTHOUSE[1]
        assert bot.reply(BOAT[0]).text == BOAT[1]


def test_a_sure_starter_reply_beats_a_mined_one_unless_bases_are_chosen(otklik, write):
    otklik("mine", write("a.txt", ["Как дела?", "Как сажа бела."], ["Какого цвета банан?", "Жёлтого."]))
    with Bot.open() as both, Bot.open(bases=["main"]) as mined, Bot.open(bases=["starter"]) as starter:
        assert both.reply("как дела?").text == starter.reply("как дела?").text
        assert mined.reply("как дела?").text == "Как сажа бела."
        assert both.reply("какого цвета банан").text == "Жёлтого." != starter.reply("какого цвета банан").text


def test_echoes_and_unfit_lines_are_never_said(otklik, write):
    asked = "Я починил старый трактор."
    replies = ["Починил старый трактор?", "Трактор?", "Спроси у Марьи Ивановны.", "Вот это руки!"]
    otklik("mine", write("a.txt", *([asked, reply] for reply in replies)))
    with Bot.open(bases=["main"]) as bot:
        assert bot.reply(asked, chat="a").text == "Вот это руки!"
        assert bot.reply(asked, chat="a").kind == "fallback"


def test_a_long_chat_uses_each_line_once_also_beyond_the_nearest(otklik, write):
    things = (
        "гвоздь молоток рубанок клей шуруп напильник отвёртка краска кисть рулетка пила лак замок петля брус".split()
    )
    otklik(
        "mine",
        write(
            "a.txt",
            *(["Что лежит в сарае?", f"{place} {thing}."] for thing in things for place in ("Слева", "Наверху")),
        ),
    )
    with Bot.open(bases=["main"]) as bot:
        replies = [bot.reply("что лежит в сарае?", chat="a") for _ in range(24)]
    assert len({wording(reply.text) for reply in replies if reply.kind == "small_talk"}) == 24


def test_opening_indexes_what_an_interrupted_run_stored(home, engine, write):
    mine(engine, [write("a.txt", BEES)], "main", home.scratch)
    with Bot.open() as bot:
        assert bot.reply(BEES[0]).text == BEES[1]


@pytest.mark.parametrize("damage", [shutil.rmtree, lambda folder: next(folder.glob("*.faiss")).write_bytes(b"cut")])
def test_a_lost_index_is_rebuilt(home, otklik, write, damage):
    otklik("mine", write("a.txt", BEES))
    damage(home.index)
    with Bot.open() as bot:
        assert bot.reply(BEES[0]).text == BEES[1]


def test_a_home_with_an_index_keeps_its_model_when_the_bundled_one_changes(home, otklik, write, monkeypatch, tmp_path):
    otklik("mine", write("a.txt", BEES))
    segments = sorted(home.index.iterdir())
    monkeypatch.setattr(model_choice, "BUNDLED", tmp_path / "next release")
    with Bot.open() as bot:
        assert bot.reply(BEES[0]).text == BEES[1]
    assert sorted(home.index.iterdir()) == segments


def test_serving_imports_no_torch_and_saves_history_at_exit(engine):
    program = "import sys, otklik; bot = otklik.Bot.open(); bot.reply('привет', 'a'); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
    assert saved(engine) == [("a", "привет")]

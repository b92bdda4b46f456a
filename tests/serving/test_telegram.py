import asyncio
import json
import time

import pytest
import telegram
from hypothesis import given
from hypothesis import strategies as st

from otklik.bot.telegram import phrases, sending
from otklik.bot.telegram.chats import Chats
from otklik.bot.telegram.responder import Answer
from otklik.settings import Persona
from tests.samples import BEES, export, message, wait_until
from tests.serving.bot_api import ADMIN, ME, TOKEN, ApiError, BotApi, chat, user

GROUP = -1001234567890123
FILE = {"file_id": "a", "file_unique_id": "a", "width": 1, "height": 1}


@pytest.fixture
def api():
    api = BotApi()
    yield api
    api.close()
    assert api.breaches == []


@pytest.fixture
def start(api, serve):
    servers = []

    def started(**settings):
        servers.append(serve(**{"telegram__token": TOKEN, "telegram__api_url": api.url} | settings))
        return servers[-1]

    yield started
    for server in servers:
        server.stop()
        assert "secret-Part" not in server.log


def from_bot(**fields):
    return {"message_id": 1, "date": 1, "chat": chat(GROUP), "from": ME} | fields


def test_private_chats(api, start):
    start()
    sticker = FILE | {"is_animated": False, "is_video": False, "type": "regular"}
    assert "Я Мирра" in api.ask(1, "/start")
    assert "/forget" in api.ask(2, "/help@mirra_BOT")
    assert "Мирра" in api.ask(3, "как тебя зовут?")
    assert api.ask(4, sticker=sticker) in phrases.STICKER
    assert "27 лет" in api.ask(5, photo=[FILE], caption="сколько тебе лет?")
    assert api.ask(6, "/chance 5") == phrases.GROUPS_ONLY
    assert api.ask(7, "/absent") == phrases.UNKNOWN_COMMAND
    for _ in range(3):
        api.write(8, photo=[FILE], media_group_id="album")
    api.write(8, "/reset")
    photo, reset = api.to(8, 2)
    assert ("фото" in photo["text"] or "Картинок" in photo["text"], reset["text"]) == (True, phrases.RESET)


def test_a_group_is_answered_only_when_it_addresses_the_bot(api, start):
    start()
    api.write(GROUP, "привет всем")
    api.write(GROUP, "/start@other_bot")
    api.write(GROUP, "/weather")
    api.write(GROUP, "@Mirra_bot_2 привет, Миррабелла")
    api.write(GROUP, "Мирра, привет", sender=user(9, is_bot=True))
    api.write(GROUP, "Мирра, привет", kind="edited_message")
    api.write(GROUP, "Мирра, привет", kind="channel_post")
    api.write(GROUP, "Мирра, привет", is_automatic_forward=True, sender_chat={"id": -5, "type": "channel"})
    api.write(GROUP, "/forget", forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "x"})
    api.write(GROUP, "привет", reply_to_message=from_bot(forum_topic_created={"name": "Тема", "icon_color": 1}))
    api.write(GROUP, new_chat_members=[user(9)], reply_to_message=from_bot())
    addressed = [
        api.write(GROUP, "МИРРА, сколько тебе лет?"),
        api.write(GROUP, "@mirra_bot где ты живёшь?"),
        api.write(GROUP, "/say@Mirra_bot как тебя зовут"),
        api.write(GROUP, "сколько тебе лет?", reply_to_message=from_bot(), message_thread_id=1),
    ]
    sent = api.to(GROUP, 4)
    assert [(each["quoted"], each["topic"]) for each in sent] == [(id, None) for id in addressed]
    assert all(word in each["text"] for word, each in zip(["27", "Казань", "Мирра", "27"], sent, strict=True))


def test_each_forum_topic_has_its_own_context(api, start):
    start()
    for topic in (7, 8, 7):
        api.write(GROUP, "/say привет", message_thread_id=topic, is_topic_message=True)
    first, other, second = api.to(GROUP, 3)
    assert [each["topic"] for each in (first, other, second)] == [7, 8, 7]
    assert first["text"] == other["text"] != second["text"]


def test_admins_set_how_often_it_joins_in(any_database, api, start, stored):
    server = start()
    assert api.ask(GROUP, "/chance 100", user(2)) == phrases.ADMINS_ONLY
    assert "в 0% случаев" in api.ask(GROUP, "/chance 101", user(ADMIN))
    assert "в 100% случаев" in api.ask(GROUP, "/chance 100%", user(ADMIN))
    server.stop()
    server = start()
    api.write(GROUP, "квантовая хромодинамика")  # nothing to say to it
    time.sleep(1)  # the new process doesn't know when the old one last wrote here
    assert "27 лет" in api.ask(GROUP, "сколько тебе лет?")
    assert api.ask(GROUP, "/mute", user(3, is_bot=True), sender_chat=chat(GROUP)) == phrases.MUTED
    api.write(GROUP, "привет")
    assert "/chance" in api.ask(GROUP, "/help")
    server.stop()
    assert stored("message") == [("сколько тебе лет?",)]


def test_reset_starts_afresh_and_forget_erases_the_caller_everywhere(any_database, api, start, stored):
    start()
    hello = api.ask(5, "привет")
    api.ask(GROUP, "/say я из Омска", user(5))
    api.ask(GROUP, "/say у меня есть кот", user(6))
    assert (api.ask(5, "/reset"), api.ask(5, "привет")) == (phrases.RESET, hello)
    assert "удалила" in api.ask(5, "/forget")
    assert stored("sender", "message") == [("telegram:6", "у меня есть кот")]


def test_forget_erases_the_callers_mined_lines_too(api, start, otklik, tmp_path):
    (file := tmp_path / "result.json").write_text(json.dumps(export(message(1, 6, BEES[0]), message(2, 5, BEES[1]))))
    otklik("mine", file)
    start()
    assert api.ask(6, BEES[0]) == BEES[1]
    api.ask(5, "/forget")
    assert api.ask(7, BEES[0]) != BEES[1]


def test_many_chats_run_side_by_side_each_in_order_within_the_limits(api, start):
    start()
    api.failures[1] = ApiError(429, "Too Many Requests", retry_after=4)
    began = time.monotonic()
    for text in ("как тебя зовут?", "сколько тебе лет?"):
        for chat_id in range(1, 41):
            api.write(chat_id, text)
    for chat_id in range(1, 41):
        name, age = api.to(chat_id, 2)
        assert ("Мирра" in name["text"], "27" in age["text"]) == (True, True)
    assert api.to(1)[0]["time"] >= began + 4
    assert api.to(2)[0]["time"] < api.to(1)[0]["time"]


def test_a_group_gets_twenty_messages_a_minute(api, start):
    server = start()
    for _ in range(21):
        api.write(GROUP, "/say")
    api.to(GROUP, 20)
    time.sleep(1.5)
    assert (len(api.sent), api.breaches) == (20, [])
    api.ask(1, "привет")  # and the wait holds nobody else up
    server.process.kill()  # instead of waiting for the twenty-first


def test_a_long_answer_arrives_whole_in_parts(api):
    text = "Очень длинный ответ 😀.\n" * 300

    class LongWinded:
        async def answer(self, incoming):
            return Answer(text)

    async def run():
        async with telegram.Bot(TOKEN, f"{api.url}/bot") as bot:
            chats = Chats(bot, LongWinded(), Persona())
            chats.accept(telegram.Update.de_json(api.update(1, "привет"), bot))
            await chats.close(30)

    asyncio.run(run())
    assert "\n".join(each["text"] for each in api.to(1, 2)) == text.strip()


@given(st.lists(st.sampled_from(["слово", " ", "\n", "😀" * 700, "я" * 3000]), max_size=30).map("".join))
def test_splitting_loses_nothing_and_every_part_fits(text):
    parts = sending.split(text)
    assert all(0 < len(part.encode("utf-16-le")) <= 2 * 4096 for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_it_survives_a_block_a_migration_and_an_outage(api, start):
    server = start()
    api.failures[1] = ApiError(403, "Forbidden: bot was blocked by the user")
    api.write(1, "привет")
    api.ask(-5, "/chance 100", user(ADMIN))
    api.failures[-5] = ApiError(400, "Bad Request: group chat was upgraded", migrate_to_chat_id=GROUP)
    api.write(-5, "/say привет")
    [moved] = api.to(GROUP, 1)
    time.sleep(1)
    assert api.ask(GROUP, "привет") != moved["text"]  # the chance and the history have moved
    api.write(GROUP - 1, migrate_from_chat_id=GROUP)
    assert "27" in api.ask(GROUP - 1, "сколько тебе лет?")

    api.down = True
    wait_until(lambda: "trying again" in server.log)
    api.down = False
    assert "Мирра" in api.ask(1, "как тебя зовут?")
    assert len(api.to(1)) == 1
    assert "<token>" in server.log  # the proxy's page quoted it


def test_the_web_works_while_telegram_is_unreachable_at_start(api, start):
    api.down = True
    assert start().say("привет")["kind"] == "small_talk"
    api.down = False
    assert "Мирра" in api.ask(1, "как тебя зовут?")


def test_a_stale_backlog_is_not_answered_but_its_forget_is_obeyed(home, api, start, stored):
    server = start()
    api.ask(1, "привет")
    assert server.stop() == 0
    assert api.updates == []  # confirmed, so it won't come again
    api.write(1, "/forget", age=3600)
    api.write(1, "как дела?", age=600)
    time.sleep(1)
    server = start()
    assert "27" in api.ask(1, "сколько тебе лет?")
    server.stop()
    assert (len(api.to(1)), stored("message")) == (2, [("сколько тебе лет?",)])


def test_sigterm_sends_the_replies_that_are_waiting(api, start):
    server = start()
    for _ in range(3):
        api.write(1, "привет")
    wait_until(lambda: api.sent and not api.updates)
    assert (server.stop(), len(api.to(1))) == (0, 3)


@pytest.mark.parametrize("token", ["4242:secret-Part_but_wrong", "secret-Part без номера"])
def test_a_wrong_token_gets_one_clear_line(start, token):
    server = start(telegram__token=token)
    assert server.wait() == 1
    [line] = [line for line in server.log.splitlines() if "Listening" not in line]
    assert "@BotFather" in line


def test_a_webhook_checks_its_secret_and_ignores_a_repeat(api, start):
    server = start(telegram__webhook_url="https://bot.example/", web__rate_limit=1)
    wait_until(lambda: api.webhook)
    url, secret = api.webhook
    assert url == "https://bot.example/telegram/webhook"

    def deliver(update, given=secret):
        return server.post("/telegram/webhook", {"X-Telegram-Bot-Api-Secret-Token": given}, **update).status_code

    assert [deliver(api.update(1, "привет"), wrong) for wrong in ("", secret[:-1])] == [403, 403]
    assert deliver({"message": 5}) == 400
    update = api.update(1, "как тебя зовут?")
    assert [deliver(update), deliver(update), deliver(api.update(1, "/reset"))] == [200] * 3
    name, reset = api.to(1, 2)
    assert ("Мирра" in name["text"], reset["text"]) == (True, phrases.RESET)


@pytest.mark.parametrize("where", [7, GROUP])
def test_a_clarifying_question_has_buttons(api, start, close_topics, where):
    start()
    api.ask(where, "/say сколько стоит доставка?")
    [asked] = api.to(where)
    api.press(
        asked, [row[0]["text"] for row in asked["markup"]["inline_keyboard"]].index("Сколько стоит доставка почтой?")
    )
    assert api.to(where, 2)[1]["text"] == "450 ₽."
    assert api.acknowledged == ["press"]

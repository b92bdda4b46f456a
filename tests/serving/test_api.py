import asyncio
import gzip
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address

import httpx
import openai
import pytest
from openapi_spec_validator import validate
from prometheus_client.parser import text_string_to_metric_families

from otklik import Bot, Message
from otklik.bot import batching
from otklik.bot.web import clients
from otklik.bot.web.origins import Origins
from otklik.database import writing
from tests.samples import BEES, wait_until


def test_a_session_keeps_its_history_across_a_restart_and_between_servers(any_database, serve, stored):
    first, second = serve(), serve()
    assert first.url.startswith("http://127.0.0.1:")
    hello = first.say("привет")
    assert hello.keys() == {"text", "kind", "session", "id", "options"}
    assert first.say("привет")["session"] != hello["session"]
    wait_until(lambda: len(stored("id")) == 2)
    again = second.say("привет", hello["session"])
    assert (first.stop(), second.stop()) == (0, 0)
    third = serve().say("привет", hello["session"])
    assert third["session"] == hello["session"]
    assert len({hello["text"], again["text"], third["text"]}) == 3


def test_no_made_up_session_reaches_a_chat(home, serve, stored):
    with Bot.open() as bot:
        hello = bot.reply("привет", chat="telegram:5")
    server = serve()
    real = server.say("привет")["session"]
    wait_until(lambda: len(stored("chat")) == 2)
    for session in ("telegram:5", real[:32] + "0" * 32, real[:-1], stored("chat")[1][0]):
        answer = server.say("привет", session)
        assert (answer["text"], answer["session"] == session) == (hello.text, False)
        assert server.post("/api/forget", session=session).status_code == 404
    assert stored("chat")[0] == ("telegram:5",)


def test_reset_feedback_and_forget(home, serve, stored):
    server = serve()
    hello, other = server.say("привет"), server.say("я из Омска")
    session = hello["session"]
    server.say("мой секрет — абракадабра", session)
    assert server.post("/api/feedback", session=session, id=hello["id"], rating="up").json() == {"ok": True}
    assert server.post("/api/feedback", session=session, rating="down").status_code == 200
    assert server.post("/api/feedback", session=other["session"], id=hello["id"], rating="down").status_code == 404
    assert stored("rating") == [(1,), (None,), (-1,)]

    server.post("/api/reset", session=session).raise_for_status()
    assert server.say("привет", session)["text"] == hello["text"]
    server.post("/api/forget", session=session).raise_for_status()
    assert stored("message") == [("я из Омска",)]
    assert not any("абракадабра".encode() in path.read_bytes() for path in home.path.glob("otklik.db*"))


def test_history_expires(any_database, serve, stored):
    server = serve(history__days=1.5 / 86_400)
    hello = server.say("привет")
    wait_until(lambda: stored("id"))
    wait_until(lambda: not stored("id"))
    assert server.say("привет", hello["session"])["text"] == hello["text"]


def test_nothing_that_one_user_writes_is_said_to_another(serve):
    server = serve()
    before = server.say(BEES[0])["text"]
    session = server.say(BEES[0])["session"]
    server.say(BEES[1], session)
    assert server.say(BEES[0])["text"] == before != BEES[1]


def test_a_running_server_learns_mined_lines(serve, otklik, write):
    server = serve()
    otklik("mine", write("a.txt", BEES))
    assert server.say(BEES[0])["text"] == BEES[1]


def test_bad_requests_get_a_reason(serve):
    server = serve(web__rate_limit=0)
    cases = [
        (b"", 400, "JSON"),
        (b'{"text": "\xff"}', 400, "UTF-8"),
        (b'{"text": "\\ud800"}', 400, "JSON"),
        (b"[]", 400, "Expected `object`"),
        (b"{}", 400, "`text`"),
        (b'{"text": 5}', 400, "$.text"),
        (b'{"text": " \\u0000\\n"}', 400, "empty"),
        (b'{"text": "a", "session": "\\u0000"}', 400, "$.session"),
        (b'{"x": ' + b"[" * 200_000, 400, "JSON"),
        (json.dumps({"text": "я" * 4097}).encode(), 413, "4,096 characters"),
        (b" " * 300_000, 413, "262,144 bytes"),
        (iter([b" " * 100_000] * 3), 413, "262,144 bytes"),
    ]
    for body, status, reason in cases:
        response = server.http.post("/api/chat", content=body)
        assert (response.status_code, reason in response.json()["error"]["message"]) == (status, True), response.text
    packed = server.http.post("/api/chat", content=gzip.compress(b" " * 10**7), headers={"Content-Encoding": "gzip"})
    others = [packed, server.http.get("/api/chat"), server.http.get("/absent"), server.post("/telegram/webhook")]
    assert [(each.status_code, "error" in each.json()) for each in others] == [
        (415, True),
        (405, True),
        (404, True),
        (404, True),
    ]


def test_broken_http_is_refused_without_filling_the_log(serve):
    server = serve()
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port)) as connection:
        connection.sendall(b"\x16\x03\x01 not HTTP\r\n\r\n")
        assert b" 400 " in connection.recv(100)


def test_the_rate_limit_is_for_each_client_behind_a_proxy(serve):
    server = serve(web__rate_limit=3)

    def ask(forwarded):
        return server.post("/api/chat", {"X-Forwarded-For": forwarded}, text="привет")

    answers = [ask(f"198.51.100.{invented}, 192.0.2.1") for invented in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert 1 <= int(answers[-1].headers["Retry-After"]) <= 20
    assert ask("192.0.2.2:4711").status_code == server.http.get("/healthz").status_code == 200
    assert [ask(f"2001:db8::{host}").status_code for host in range(4)] == [200, 200, 200, 429]


def test_an_untrusted_peer_cannot_choose_its_address(serve):
    server = serve(web__rate_limit=2, web__trusted_proxies="")
    statuses = [server.post("/api/chat", {"X-Forwarded-For": f"192.0.2.{n}"}, text="да").status_code for n in range(3)]
    assert statuses == [200, 200, 429]


def test_the_rate_limit_refills_and_stays_small(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(clients, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    monkeypatch.setattr(clients, "MOST_CLIENTS", 10)
    limit, client = clients.RateLimit(2), ip_address("192.0.2.1")
    assert [limit.seconds_to_wait(client) for _ in range(3)] == [0, 0, 30]
    now[0] = 30
    assert [limit.seconds_to_wait(client) for _ in range(2)] == [0, 30]
    for number in range(100):
        limit.seconds_to_wait(ip_address(number))
    assert len(limit._paid_until) == 10


@pytest.mark.parametrize(
    ("origin", "host", "allowed"),
    [
        ("https://shop.example", "bot.example", True),
        ("https://xn--80a1acny.example", "bot.example", True),
        ("http://shop.example", "bot.example", False),
        ("https://shop.example.evil.example", "bot.example", False),
        ("http://localhost:3000", "127.0.0.1:8080", True),
        ("https://bot.example", "bot.example", True),
        ("http://192.0.2.7:8080", "192.0.2.7:8080", True),
        ("http://rebound.example:8080", "rebound.example:8080", False),
        ("null", "127.0.0.1:8080", False),
        ("http://[", "127.0.0.1:8080", False),
    ],
)
def test_which_origins_are_allowed(origin, host, allowed):
    assert Origins(["https://Shop.example:443/catalog/", "почта.example"]).allow(origin, host) == allowed


def test_a_foreign_origin_is_refused_before_anything_is_done(home, serve, stored):
    server = serve(web__origins="https://a.example, https://b.example")
    refused = server.post("/api/chat", {"Origin": "https://c.example"}, text="привет")
    assert (refused.status_code, "web.origins" in refused.text) == (403, True)
    assert "Access-Control-Allow-Origin" not in refused.headers
    for answer in (
        server.http.options("/api/chat", headers={"Origin": "https://b.example"}),
        server.post("/api/chat", {"Origin": "https://b.example"}),
    ):
        assert answer.headers["Access-Control-Allow-Origin"] == "https://b.example"
    server.stop()
    assert stored("id") == []


def test_metrics_and_the_openapi_description(serve):
    server = serve()
    server.say("привет")
    server.http.get("/some/visitors/text")
    text = server.http.get("/metrics").text
    samples = {
        (each.name, *each.labels.values()): each.value
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }
    assert (
        samples["otklik_replies_total", "web", "small_talk"]
        == samples["otklik_http_requests_total", "other", "404"]
        == 1
    )
    assert server.http.get("/metrics", headers={"X-Forwarded-For": "1.2.3.4"}).status_code == 403
    validate(description := server.http.get("/openapi.json").json())
    assert description["components"]["schemas"]["ChatRequest"]["required"] == ["text"]


def test_the_official_openai_client_works(home, serve, stored):
    server = serve()
    client = openai.OpenAI(
        base_url=f"{server.url}/v1", api_key="unused", http_client=openai.DefaultHttpxClient(trust_env=False)
    )
    assert [model.id for model in client.models.list()] == [client.models.retrieve("otklik").id]
    asked = [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": [{"type": "text", "text": "привет"}]},
    ]
    first = client.chat.completions.create(model="any", messages=asked, temperature=0.3).choices[0].message.content
    assert first == server.say("привет")["text"]

    asked += [{"role": "assistant", "content": first}, {"role": "user", "content": "привет"}]
    second = client.chat.completions.create(model="otklik", messages=asked)
    with client.chat.completions.stream(
        model="otklik", messages=asked, stream_options={"include_usage": True}
    ) as stream:
        streamed = stream.get_final_completion()
    assert streamed.choices[0].message.content == second.choices[0].message.content != first
    assert (streamed.choices[0].finish_reason, streamed.usage) == ("stop", second.usage)
    with pytest.raises(openai.BadRequestError, match="role 'user'"):
        client.chat.completions.create(model="otklik", messages=asked[:1])
    server.stop()
    assert len(stored("id")) == 1  # only the one sent to /api/chat


def test_concurrent_messages_of_one_session_get_different_replies(serve):
    server = serve()
    session = server.say("как дела?")["session"]
    with ThreadPoolExecutor(12) as threads:
        assert len(set(threads.map(lambda _: server.say("привет", session)["text"], range(12)))) == 12


def test_replies_go_on_while_a_miner_holds_the_database(home, engine, serve, stored):
    server = serve()
    session = server.say("как дела?")["session"]
    with ThreadPoolExecutor(1) as thread, writing(engine):
        thread.submit(server.post, "/api/feedback", session=session, rating="up")
        assert len({server.say("привет", session)["text"] for _ in range(5)}) == 5
    wait_until(lambda: len(stored("id")) == 6)


def test_sigterm_finishes_what_is_in_flight(home, serve, stored):
    server = serve(web__rate_limit=0)
    body = json.dumps({"text": "привет"}).encode()
    request = b"POST /api/chat HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
    connections = [socket.create_connection(("127.0.0.1", httpx.URL(server.url).port)) for _ in range(100)]
    for connection in connections:
        connection.sendall(request)
    server.http.get("/widget.js")  # answered after the others have been read
    assert server.stop() == 0
    for connection in connections:
        with connection:
            assert connection.recv(100).startswith(b"HTTP/1.1 200")
    assert len(stored("id")) == 100


def test_a_busy_port_and_bad_settings_get_one_line(serve):
    busy = serve("--port", httpx.URL(serve().url).port)
    for server, cause in (
        (busy, "can't listen"),
        (serve(web__origins="ftp://x"), "web.origins"),
        (serve(web__trusted_proxies="nginx"), "web.trusted_proxies"),
    ):
        assert (server.wait(), cause in server.log, server.log.count("\n")) == (1, True, 1)


def test_waiting_messages_form_one_batch_off_the_event_loop_and_the_queue_is_bounded(monkeypatch):
    monkeypatch.setattr(batching, "MOST_WAITING", 10)
    batches, release = [], threading.Event()

    def reply_many(messages):
        batches.append(len(messages))
        assert release.wait(30)
        return [message.text for message in messages]

    async def run():
        batcher = batching.Batcher(reply_many)
        tasks = [asyncio.create_task(batcher.reply(Message("0")))]
        while not batches:
            await asyncio.sleep(0.01)
        tasks += [asyncio.create_task(batcher.reply(Message(str(number)))) for number in range(1, 12)]
        await asyncio.sleep(0)
        release.set()
        results = await asyncio.gather(*tasks, return_exceptions=True)
        await batcher.close()
        return results

    *answered, refused = asyncio.run(run())
    assert (answered, batches) == (list(map(str, range(11))), [1, 10])
    assert isinstance(refused, batching.Overloaded)


def test_a_request_picks_a_character_but_not_an_unlisted_real_person(serve, otklik, tmp_path, settings):
    turns = [{"text": BEES[0], "speaker": "Гость"}, {"text": BEES[1], "speaker": "Пасечник"}]
    turns += [{"text": "А мёд где хранится?", "speaker": "Сосед", "sender": "telegram:5"}]
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"source": "a", "turns": turns}))
    otklik("mine", path)
    server = serve()
    assert "Пасечник" in server.post("/api/chat", text="как тебя зовут?", character="пасечник").json()["text"]
    messages = [{"role": "user", "content": "как тебя зовут?"}]
    assert "Пасечник" in server.post("/v1/chat/completions", model="otklik:Пасечник", messages=messages).text
    unknown, real = (server.post("/api/chat", text="привет", character=name) for name in ("Никто", "Сосед"))
    assert (unknown.status_code, unknown.text) == (404, real.text)

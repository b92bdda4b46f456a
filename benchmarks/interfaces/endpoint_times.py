"""Each endpoint a few times over loopback, one request at a time, with the server on one core."""

import base64
import statistics
import sys
import time
from collections.abc import Callable

import httpx

from benchmarks.commands import OTKLIK, run
from benchmarks.interfaces.inputs import Inputs, table_rows
from benchmarks.serving import running
from otklik.tables import write_csv

REPEATS = 5
ENOUGH_SECONDS = 2  # after which an endpoint is not asked again
PAGES = ("/healthz", "/metrics", "/openapi.json", "/", "/widget.js", "/admin", "/v1/models", "/v1/models/otklik")
READINGS = ("inbox", "topics", "download", "conversations", "bases")

Body = Callable[[int], dict[str, object]] | None  # from the number of the repeat; None for a GET


def requests(inputs: Inputs, sessions: list[str]) -> dict[str, Body]:
    """In the order in which they are made. `sessions` fills as the chats begin."""
    texts, scale, rows = inputs.messages, inputs.scale, table_rows(inputs.folder / "faq.csv")

    def turns(n: int) -> list[str]:
        return [f"{n}.{at} {texts[n]}"[: len(texts[n])] for at in range(scale.turns)]

    def completion(n: int, stream: bool = False) -> dict[str, object]:
        roles = ("user", "assistant")
        messages = [{"role": roles[at % 2], "content": text} for at, text in enumerate(turns(n + stream * REPEATS))]
        return {"messages": messages, "stream": stream}

    def upload(n: int) -> dict[str, object]:
        changed = write_csv([*rows, (f"Где склад номер {n}?", f"На улице номер {n}.")])
        return {"name": "faq.csv", "content": base64.b64encode(changed).decode()}

    def topic(n: int) -> dict[str, object]:
        return {"questions": [f"Открыт ли зал номер {n}?"], "answer": f"Зал номер {n} открыт."}

    def edit(n: int) -> dict[str, object]:
        """Of the first topic taught, again and again."""
        return topic((n + 1) * REPEATS) | {f"seen_{key}": value for key, value in topic(n * REPEATS).items()}

    def session(n: int) -> dict[str, object]:
        return {"session": sessions[n % len(sessions)]}

    return {
        **dict.fromkeys(PAGES),
        "/api/chat": lambda n: {"text": texts[n]},
        "/api/feedback": lambda n: session(n) | {"rating": "down"},
        "/api/reset": session,
        "/api/forget": session,
        "/v1/chat/completions": completion,
        "/v1/chat/completions (streamed)": lambda n: completion(n, stream=True),
        **dict.fromkeys(f"/admin/api/{name}" for name in READINGS),
        "/admin/api/days": lambda n: {"minutes_east": 180},
        "/admin/api/why": lambda n: {"text": texts[n + REPEATS], "history": turns(n)[1:]},
        "/admin/api/dismiss": lambda n: {"ids": list(range(n * scale.lines, (n + 1) * scale.lines))},
        "/admin/api/ban": lambda n: {"replies": [texts[n]]},
        "/admin/api/teach": lambda n: topic(n) | {"ids": []},
        "/admin/api/edit": edit,
        "/admin/api/upload": upload,
    }


def time_endpoints(inputs: Inputs) -> tuple[float, dict[str, dict[str, float]]]:
    """Seconds from starting the server until it is healthy, and each endpoint's milliseconds."""
    secret = run("admin", "--home", inputs.home).strip().partition("#")[2]
    sessions: list[str] = []
    figures = {}
    with httpx.Client(headers={"Authorization": f"Bearer {secret}"}, timeout=None, trust_env=False) as http:
        start = time.perf_counter()
        with running(*OTKLIK, "serve", "--host", "127.0.0.1", "--port", 0, "--home", inputs.home) as (url, _):
            http.get(f"{url}/healthz").raise_for_status()
            ready = time.perf_counter() - start
            for name, body in requests(inputs, sessions).items():
                verb, path, times = "POST" if body else "GET", name.split()[0], []
                while len(times) < REPEATS and sum(times) < 1000 * ENOUGH_SECONDS:
                    answer = http.request(verb, url + path, json=body and body(len(times)))
                    if not answer.is_success:
                        raise SystemExit(f"{name} was refused: {answer.text}")
                    times.append(1000 * answer.elapsed.total_seconds())
                    if path == "/api/chat":
                        sessions.append(answer.json()["session"])
                figures[f"{verb} {name}"] = {"median_ms": statistics.median(times), "slowest_ms": max(times)}
                print(f"  {verb} {name}: {statistics.median(times):,.1f} ms", file=sys.stderr)
    return ready, figures

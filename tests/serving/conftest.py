import json
import os
import re
import shutil
import threading

import httpx
import pytest
from playwright.sync_api import sync_playwright
from sqlalchemy import select

from otklik.schema import exchanges
from tests.samples import wait_until


class Server:
    """A real `otklik serve` process on loopback."""

    def __init__(self, process):
        self.process, self.log = process, ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        wait_until(lambda: "Listening on" in self.log or not self._reader.is_alive())
        found = re.search(r"Listening on (\S+)/", self.log)
        self.url = found[1] if found else ""
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=30)

    def _read(self):
        for line in self.process.stderr:
            self.log += line

    def post(self, path, headers=None, **body):
        return self.http.post(path, json=body, headers=headers)

    def say(self, text, session=None):
        return self.post("/api/chat", text=text, session=session).raise_for_status().json()

    def wait(self):
        status = self.process.wait(60)
        self._reader.join()
        return status

    def stop(self):
        self.process.terminate()
        return self.wait()


@pytest.fixture
def serve(spawn, settings):
    """Settings are keywords: serve(web__rate_limit=0). Whatever a test does, the server must log no traceback."""
    servers = []
    settings(chat__seed=1)

    def start(*arguments, **settings):
        variables = {
            f"OTKLIK_{name.upper()}": each if isinstance(each, str) else json.dumps(each)
            for name, each in settings.items()
        }
        servers.append(Server(spawn("serve", "--port", 0, *arguments, env=os.environ | variables)))
        return servers[-1]

    yield start
    for server in servers:
        server.http.close()
        server.stop()
        assert "Traceback" not in server.log, server.log


@pytest.fixture
def stored(engine):
    """The stored exchanges, as tuples of the named columns."""

    def rows(*columns):
        with engine.connect() as connection:
            return [tuple(row) for row in connection.execute(select(*exchanges.c[columns]).order_by(exchanges.c.id))]

    return rows


@pytest.fixture
def browser(missing):
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        missing("install Chromium to test the pages")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def close_topics(otklik):
    """«сколько стоит доставка?» is between them."""
    otklik("teach", "Сколько стоит доставка курьером?", "300 ₽.")
    otklik("teach", "Сколько стоит доставка почтой?", "450 ₽.")

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from otklik.home import Home
from tests.samples import BEES, LIGHTHOUSE, wait_until


class Cluster:
    """A Postgres server that belongs to one test, which may therefore stop it."""

    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"postgresql://otklik@127.0.0.1:{self._port}/postgres"
        if os.geteuid() == 0:  # Postgres won't run as root
            shutil.chown(folder, "postgres")
        self._run("initdb", "-U", "otklik", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)

    def stop(self, mode="fast"):
        if (self._folder / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-w", "-m", mode)

    def column(self, query):
        with psycopg.connect(self.url) as connection:
            return [value for (value,) in connection.execute(query)]

    def _run(self, program, *arguments):
        owner = ["runuser", "-u", "postgres", "--"] if os.geteuid() == 0 else []
        subprocess.run([*owner, self._programs / program, "-D", self._folder, *arguments], cwd="/", check=True)


@pytest.fixture
def postgres(missing, settings):
    if not (found := sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))):
        missing("install Postgres to test restarting it")
    with tempfile.TemporaryDirectory() as folder:  # another user can't enter pytest's own
        cluster = Cluster(found[-1].parent, Path(folder))
        try:
            cluster.start()
            settings(database__url=cluster.url)
            yield cluster
        finally:
            cluster.stop("immediate")


def test_a_server_rides_out_restarts(postgres, furnish, serve):
    nothing_is_lost, server = furnish(), serve(web__rate_limit=0)
    session = server.say(BEES[0])["session"]
    owner = {"Authorization": f"Bearer {Home().admin_secret()}"}
    requests = {
        "chat": lambda: server.post("/api/chat", text=BEES[0]),
        "health": lambda: server.http.get("/healthz"),
        "feedback": lambda: server.post("/api/feedback", session=session, rating="up"),
        "owner's page": lambda: server.http.get("/admin/api/topics", headers=owner),
    }
    for name, request in requests.items():  # each is the first to meet the dead connections
        assert requests["feedback"]().status_code == 200  # leaves the history's thread nothing to meet them with
        postgres.stop("immediate" if name == "chat" else "fast")
        postgres.start()
        assert request().status_code == 200, name

    with psycopg.connect(postgres.url) as blocker:
        blocker.execute("LOCK exchanges IN SHARE MODE")  # the next exchange is answered, and can't be saved
        server.say(LIGHTHOUSE[0], session)
        postgres.stop()
        blocker.close()
    for name, request in requests.items():
        refusal = request()
        assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "2"), name
        assert "try again" in refusal.json()["error"]["message"]
    postgres.start()
    assert requests["chat"]().json()["text"] == BEES[1]
    wait_until(lambda: len(postgres.column("SELECT id FROM exchanges")) >= 4)
    assert postgres.column("SELECT message FROM exchanges ORDER BY id") == [BEES[0], BEES[0], LIGHTHOUSE[0], BEES[0]]
    nothing_is_lost()


@pytest.mark.parametrize("any_database", ["postgres"], indirect=True)
def test_a_miner_that_loses_its_connection_while_loading_says_so(engine, furnish, otklik, write):
    nothing_is_lost = furnish()
    with engine.begin() as connection:
        connection.exec_driver_sql("ALTER TABLE turns ADD CHECK (NOT pg_terminate_backend(pg_backend_pid())) NOT VALID")
    assert "the database failed" in otklik("mine", write("own.txt", LIGHTHOUSE), "--base", "own", status=1).stderr
    nothing_is_lost()

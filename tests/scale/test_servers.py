import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from otklik.home import Home
from tests.samples import BEES, BOAT, LIGHTHOUSE, wait_until


def mapped_segments(server):
    """The permissions and path of each."""
    lines = Path(f"/proc/{server.process.pid}/maps").read_text().splitlines()
    return {(line.split()[1], line.split(maxsplit=5)[5]) for line in lines if ".faiss" in line}


def test_a_new_index_and_model_are_taken_up_without_dropping_a_request(serve, otklik, write, tiny_model):
    otklik("mine", write("bees.txt", BEES))
    servers, done = [serve(web__rate_limit=0) for _ in range(2)], threading.Event()

    def keep_asking(server):
        answers = []
        while not done.wait(0.01):
            answers.append(server.say(BEES[0])["text"])
        return set(answers)

    with ThreadPoolExecutor() as clients:
        asking = [clients.submit(keep_asking, server) for server in servers]
        try:
            otklik("mine", write("boat.txt", BOAT))
            assert [server.say(BOAT[0])["text"] for server in servers] == [BOAT[1]] * 2
            otklik("model", "use", tiny_model)
            assert [server.say(BOAT[0])["text"] for server in servers] == [BOAT[1]] * 2
        finally:
            done.set()
    assert [each.result() for each in asking] == [{BEES[1]}] * 2
    if Path("/proc/self/maps").exists():  # both read the one new file where it lies
        [segment] = Home().index.glob("*.faiss")
        assert [mapped_segments(server) for server in servers] == [{("r--s", str(segment))}] * 2


@pytest.mark.parametrize("any_database", ["postgres"], indirect=True)
def test_two_homes_on_one_postgres_are_one_bot(any_database, serve, otklik, write, tmp_path):
    first, second = serve(web__rate_limit=0), serve("--home", tmp_path / "second", web__rate_limit=0)

    def answers(message):
        return {server.say(message)["text"] for server in (first, second)}

    otklik("mine", write("lighthouse.txt", LIGHTHOUSE), boat := write("boat.txt", BOAT))
    wait_until(lambda: answers(BOAT[0]) == {BOAT[1]})
    assert answers(LIGHTHOUSE[0]) == {LIGHTHOUSE[1]}

    session = first.say("Меня зовут Тимофей")["session"]
    wait_until(lambda: "Тимофей" in second.say("как меня зовут?", session)["text"])

    otklik("remove", boat)
    otklik("ban", LIGHTHOUSE[1])
    assert (answers(BOAT[0]) | answers(LIGHTHOUSE[0])).isdisjoint({BOAT[1], LIGHTHOUSE[1]})
    otklik("teach", "Почём банка мёда?", "700 ₽ за литр.")
    assert answers("Почём банка мёда?") == {"700 ₽ за литр."}

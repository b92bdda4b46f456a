import os
import signal

import pytest

from otklik.corpus_tools.reading import list_sources
from tests.samples import BEES, BOAT, CHATS, wait_until


@pytest.fixture
def library(tmp_path):
    """Enough text for mining to use workers and to last a few seconds."""
    text = "\n\n".join(path.read_text("utf-8") for path in sorted(CHATS.parent.glob("[fi]*.txt")))
    (folder := tmp_path / "library").mkdir()
    for number in range(16):
        (folder / f"{number:02}.txt").write_text(text.replace("\n- ", f"\n- {number} "), "utf-8")
    return folder


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_stopped_run_is_finished_by_the_same_command(
    engine, home, spawn, otklik, library, tmp_path, monkeypatch, stop
):
    process = spawn("mine", library)
    wait_until(lambda: list_sources(engine))
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
    errors = process.communicate(timeout=60)[1]  # returns only when the workers are gone too
    if stop == signal.SIGINT:
        assert process.returncode == 130
        assert errors.strip().startswith("Stopped.")
    otklik("mine", library)
    resumed = otklik("export").stdout
    assert not home.scratch.exists()

    monkeypatch.delenv("OTKLIK_DATABASE__URL", raising=False)
    otklik("mine", library, "--home", tmp_path / "unbroken")
    assert resumed == otklik("export", "--home", tmp_path / "unbroken").stdout


def test_two_miners_take_turns(home, spawn, otklik, write):
    with home.write_lock:
        miners = [spawn("mine", write(f"{number}.txt", dialogue)) for number, dialogue in enumerate((BEES, BOAT))]
        assert all("Waiting" in miner.stderr.readline() for miner in miners)
    assert [miner.wait(60) for miner in miners] == [0, 0]
    assert otklik("chat", input=f"{BEES[0]}\n{BOAT[0]}").stdout.splitlines() == [BEES[1], BOAT[1]]

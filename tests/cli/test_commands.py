import json
import os
import pty
import signal
import time
from itertools import pairwise

import pytest

from otklik.home import Home
from tests.samples import BEES, BOAT, CHATS, LIGHTHOUSE, texts


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_chat_answers_each_line_of_a_pipe_as_it_comes(spawn):
    process = spawn("chat", "--json", env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    kinds = []
    for line in ("Как тебя зовут?", "", "привет"):
        print(line, file=process.stdin, flush=True)
        kinds.append((reply := json.loads(process.stdout.readline()))["kind"])
    assert kinds == ["small_talk", "fallback", "small_talk"]
    assert {"text", "id", "score", "source"} <= reply.keys()
    assert (*process.communicate(), process.returncode) == ("", "", 0)


def test_chat_at_a_terminal_prompts_and_leaves_quietly_on_ctrl_c(spawn):
    ours, theirs = pty.openpty()
    process = spawn("chat", stdin=theirs, stdout=theirs)
    seen = b""
    for prompts in (1, 2):
        while seen.decode(errors="ignore").count("Вы: ") < prompts:
            seen += os.read(ours, 4096)
        os.write(ours, "как тебя зовут?\n".encode() * (prompts == 1))
    time.sleep(1)  # readline loses a signal that comes between its prompt and its wait for a key
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)
    assert "\nМирра: " in seen.decode()
    os.close(ours)
    os.close(theirs)


def test_a_named_chat_goes_on_and_an_unnamed_one_starts_afresh(otklik, settings):
    settings(chat__seed=1)
    assert otklik("chat", input="привет").stdout == otklik("chat", input="привет").stdout
    assert otklik("chat", "--chat", "a", input="привет").stdout != otklik("chat", "--chat", "a", input="привет").stdout


def test_export_can_be_mined_back(any_database, otklik, write, tmp_path):
    (story := tmp_path / "story.txt").write_text("— Где ключ? — спросила Нина.\n— У Олега.", "utf-8")
    otklik("mine", write("a.txt", LIGHTHOUSE, BEES), story)
    exported = otklik("export")
    assert records(exported)[-1]["source"] == "story.txt"
    assert records(exported)[-1]["turns"] == [
        {"text": "Где ключ?", "speaker": "Нина", "gender": "female"},
        {"text": "У Олега.", "speaker": None},
    ]
    (file := tmp_path / "export.jsonl").write_bytes(exported.stdout_bytes)
    otklik("mine", file, "--base", "копия")
    assert [each["turns"] for each in records(otklik("export", "--base", "копия"))] == [
        each["turns"] for each in records(exported)
    ]
    assert [each["text"] for each in records(otklik("export", "--replies", "--base", "main"))] == [
        *LIGHTHOUSE[1:],
        BEES[1],
    ]


def test_the_starter_base_is_exported_only_by_name(otklik):
    assert otklik("export").stdout == otklik("export", "--replies").stdout == ""
    assert len(records(otklik("export", "--base", "starter"))) > 3000
    assert len(records(otklik("export", "--base", "starter", "--replies"))) > 600


def test_mine_names_a_bad_file_indexes_the_rest_and_fails(otklik, write, tmp_path):
    result = otklik("mine", tmp_path / "absent.srt", write("a.txt", BEES), status=1)
    assert "absent.srt: No such file or directory" in result.stderr
    status = json.loads(otklik("status", "--json").stdout)
    assert (status["index"], status["bases"]["main"]["pairs"]) == ("current", 1)
    assert "main" in otklik("status").stdout


def test_home_may_stand_before_or_after_the_command(otklik, tmp_path):
    expected = f"{tmp_path / 'x' / 'otklik.toml'}\n"
    assert (
        otklik("--home", tmp_path / "x", "init").stdout == otklik("init", "--home", tmp_path / "x").stdout == expected
    )


def test_init_leaves_existing_settings_alone(otklik):
    Home().settings_file.write_text("[persona]\nage = 5")
    otklik("init")
    assert Home().settings.persona.age == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export", "--base", "кино"], "no base named 'кино'"),
        (["mine", CHATS, "--base", "Starter"], "bundled base"),
        (["mine", CHATS, "--base", "../x"], "letters, digits"),
        (["chat", "--home", __file__], "as the home"),
        (["train"], "at least 200 mined pairs"),
        (["model", "use", "absent"], "not a folder or one of: bundled"),
        (["eval", "ranking", __file__], "line 1"),
    ],
)
def test_mistakes_get_one_clear_line(otklik, arguments, cause):
    usage = "--base" in arguments and arguments[0] == "mine"
    assert cause in otklik(*arguments, status=2 if usage else 1).stderr


def test_eval_ranking_prints_the_model_beside_bm25(otklik, tmp_path):
    pairs = [pair for turns in texts(".txt", CHATS.read_bytes()) for pair in pairwise(turns)]
    lines = [json.dumps({"context": [prompt], "reply": reply}) for prompt, reply in pairs[:250]]
    (file := tmp_path / "set.jsonl").write_text("\n".join(lines))
    result = json.loads(otklik("eval", "ranking", file, "--json").stdout)["sets"][str(file)]
    assert result["examples"] == 200
    assert result["ratio"] == pytest.approx(result["model"] / result["bm25"])
    assert f"{result['bm25']:.1f}" in otklik("eval", "ranking", file).stdout
    file.write_text("\n".join(lines[:99]))
    assert "at least 100 lines" in otklik("eval", "ranking", file, status=1).stderr


def test_remove_takes_out_a_source_a_folder_or_a_base_index_included(any_database, otklik, write):
    first, second = write("one/a.txt", BEES), write("two/a.txt", LIGHTHOUSE)
    otklik("mine", first, second, write("b.txt", BOAT))
    otklik("mine", first, "--base", "other")
    assert "several files" in otklik("remove", "a.txt", status=1).stderr
    assert "no source" in otklik("remove", "b.txt", "absent.txt", status=1).stderr
    assert otklik("chat", input=BOAT[0]).stdout.strip() == BOAT[1]
    otklik("remove", "b.txt", first.parent, "--base", "main")
    assert [each["turns"][0]["text"] for each in records(otklik("export"))] == [LIGHTHOUSE[0], BEES[0]]
    assert otklik("chat", input=BOAT[0]).stdout.strip() != BOAT[1]
    otklik("remove", "--base", "other")
    otklik("remove", second)
    assert (otklik("export").stdout, list(Home().index.glob("*.faiss"))) == ("", [])


def test_a_dry_run_shows_samples_and_stores_nothing(otklik, write):
    output = otklik("mine", "--dry-run", write("a.txt", BEES, ["Кто?", "Марья Ивановна."])).stdout
    assert f"a.txt:2\n  — {BEES[0]}\n  — {BEES[1]}" in output
    assert "names a stranger" in output
    assert list(Home().path.iterdir()) == []


def test_status_lists_a_books_speakers(any_database, otklik, tmp_path):
    text = "— Где ключ? — спросила Нина.\n— В саду, — ответил Олег.\n— А сад где?\n— За домом.\n— Иду."
    (story := tmp_path / "story.txt").write_text(text, "utf-8")
    otklik("mine", story)
    listed = json.loads(otklik("status", "--speakers", "--json").stdout)
    assert [(each["speaker"], each["gender"], each["lines"]) for each in listed] == [
        ("Нина", "female", 3),
        ("Олег", "male", 2),
    ]
    assert "story.txt" in otklik("status", "--sources").stdout

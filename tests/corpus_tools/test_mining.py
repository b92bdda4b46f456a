import zipfile

import pytest

from otklik.corpus_tools import mining, reading
from otklik.workers import process_pool
from tests.samples import BEES, BOAT, CHATS, LIGHTHOUSE, zipped


@pytest.fixture
def mine(engine, home):
    return lambda *paths, base="main", **options: mining.mine(engine, paths, base, home.scratch, **options)


@pytest.fixture
def stored(engine):
    def dialogues(base="main"):
        sources = reading.list_sources(engine, [base])
        return sorted([turn.text for turn in each] for source in sources for each in reading.dialogues(engine, source))

    return dialogues


def pack(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, turns in members.items():
            archive.writestr(f"книги/{name}.txt", "".join(f"- {turn}\n" for turn in turns))
    return path


def test_mining_again_or_mining_a_copy_adds_nothing(mine, stored, write):
    file = write("a.txt", LIGHTHOUSE, BEES)
    assert mine(file).pairs == 4
    again = mine(file, write("copy.txt", LIGHTHOUSE, BEES), file.parent)
    assert (again.pairs, again.unchanged, again.duplicates) == (0, 1, 1)
    assert stored() == sorted([LIGHTHOUSE, BEES])


def test_a_changed_file_replaces_its_lines_under_new_ids(mine, stored, write, engine):
    mine(write("a.txt", BEES))
    [before] = reading.list_sources(engine)
    assert mine(write("a.txt", BOAT)).changed == 1
    [after] = reading.list_sources(engine)
    assert stored() == [BOAT]
    assert after.start >= before.stop


def test_a_copy_keeps_the_lines_that_the_original_lost(mine, stored, write, engine):
    mine(write("a.txt", BEES), write("b.txt", BEES))
    mine(write("a.txt", BOAT))
    assert [source.name for source in reading.list_sources(engine)] == ["b.txt", "a.txt"]
    assert stored() == sorted([BEES, BOAT])


def test_two_files_can_swap_contents(mine, stored, write):
    mine(write("a.txt", BEES), write("b.txt", BOAT))
    mine(write("a.txt", BOAT), write("b.txt", BEES))
    assert stored() == sorted([BEES, BOAT])


def test_a_moved_file_is_still_the_same_file(mine, stored, write):
    mine(old := write("a.txt", BEES))
    mine(old.rename(old.with_name("b.txt")))
    mine(write("b.txt", BOAT))
    assert stored() == [BOAT]


def test_files_of_one_name_in_two_folders_are_two_files(mine, stored, write):
    mine(write("one/a.txt", BEES))
    mine(write("two/a.txt", BOAT))
    assert stored() == sorted([BEES, BOAT])


def test_a_changed_archive_loses_the_members_that_left_it(mine, stored, tmp_path, engine):
    mine(pack(tmp_path / "a.zip", bees=BEES, boat=BOAT))
    assert [source.name for source in reading.list_sources(engine)] == ["a.zip/книги/bees.txt", "a.zip/книги/boat.txt"]
    mine(pack(tmp_path / "a.zip", renamed=BEES, lighthouse=LIGHTHOUSE))
    assert stored() == sorted([BEES, LIGHTHOUSE])


def test_a_file_that_went_bad_keeps_its_lines(mine, stored, write):
    mine(file := write("a.txt", BEES))
    file.write_bytes(bytes(range(256)) * 9)
    assert mine(file).problems[0].failed
    assert stored() == [BEES]


def test_bases_are_apart(mine, stored, write):
    mine(write("a.txt", BEES), base="one")
    mine(write("a.txt", BEES), base="two")
    mine(write("a.txt", BOAT), base="two")
    assert (stored("one"), stored("two")) == ([BEES], [BOAT])


def test_bad_files_are_named_and_the_rest_go_on(mine, stored, write):
    folder = write("good.TXT", BEES).parent
    (folder / "empty.srt").touch()
    (folder / "broken.zip").write_bytes(pack(folder / "broken.zip", bees=BOAT).read_bytes()[:50])
    (folder / "half.jsonl").write_text('{"turns": [{"text": "Да?"}, {"text": "Нет."}]}\n{"tu', "utf-8")
    (folder / "narration.txt").write_text("Шёл дождь.", "utf-8")
    (folder / "cover.jpg").write_bytes(b"\xff\xd8")
    (folder / ".hidden.txt").write_text("- Тс.\n- Тсс.", "utf-8")
    pack(folder / "bomb.zip", bomb=["0" * 20_000_000])
    problems = mine(folder, folder / "absent.txt").problems
    assert {(p.file.removeprefix(f"{folder}/"), p.cause[:12], p.failed) for p in problems} == {
        ("empty.srt", "the file is ", True),
        ("broken.zip", "File is not ", True),
        ("half.jsonl", "line 2: Inpu", True),
        ("bomb.zip", "unpacks to o", True),
        ("absent.txt", "No such file", True),
        ("narration.txt", "no dialogue ", False),
        ("cover.jpg", "not a format", False),
    }
    assert stored() == [BEES]


def test_text_that_is_special_to_sql_or_copy_is_stored_as_it_is(mine, stored, write):
    lines = ["Что значит \\N и 100%s?", "'); DROP TABLE turns \\. :name"]
    mine(write("it's 100%.txt", lines))
    assert stored() == [lines]


def test_workers_store_what_one_process_does(mine, stored, monkeypatch):
    monkeypatch.setattr(mining, "WORTH_WORKERS", 0)
    files = sorted(CHATS.parent.glob("[ls]*.txt"))
    with process_pool() as pool:
        assert mine(*files, base="pool", executor=pool).pairs == mine(*files, base="alone").pairs > 2000
    assert stored("pool") == stored("alone")


def test_a_book_in_another_format_is_a_duplicate_but_a_longer_one_is_not(mine, stored, write):
    turns = [f"Это реплика номер {number}." for number in range(300)]
    folder = write("a.txt", turns).parent
    (folder / "b.html").write_text("".join(f"<p>— {turn.upper()}</p>" for turn in turns[5:]), "utf-8")
    write("c.txt", turns, [f"А вот и новая глава, строка {number}." for number in range(20)])
    report = mine(folder)
    assert (report.new, report.duplicates, report.problems[0].cause) == (
        2,
        1,
        "the same text as a.txt, so it adds nothing",
    )
    assert mine(folder).unchanged == 3


def test_a_small_edit_of_a_long_file_replaces_it(mine, stored, write):
    turns = [f"Это реплика номер {number}." for number in range(300)]
    mine(write("a.txt", turns))
    mine(write("a.txt", edited := [*turns[:-1], "Исправлено."]))
    assert stored() == [edited]


def test_an_inner_archive_that_went_bad_keeps_its_lines(mine, stored, tmp_path):
    inner = {"a.txt": "- Да?\n- Нет."}
    for content in (zipped(inner), b"PK"):
        (file := tmp_path / "x.zip").write_bytes(zipped({"inner.zip": content, "b.txt": "- Так?\n- Так."}))
        mine(file)
        assert len(stored()) == 2

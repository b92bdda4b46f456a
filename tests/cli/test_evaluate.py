import json

import pytest

from otklik.tables import read_sheets, write_csv
from tests.samples import CHATS, read


@pytest.fixture
def pairs(tmp_path):
    """Lines that the bundled model was trained on, with markup in one."""
    chats = [[turn.text for turn in chat] for chat in read(".txt", CHATS.read_bytes())]
    lines = [{"context": chat[max(0, at - 3) : at], "reply": chat[at]} for chat in chats for at in range(1, len(chat))]
    lines[0] = {"context": ["=1+1 <script>"], "reply": "<script>"}
    (path := tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, lines[:100])))
    return path


def test_ranking_has_every_system_with_intervals(otklik, pairs, small_transformer):
    [found] = json.loads(otklik("eval", "ranking", pairs, "--json", "--encoder", small_transformer).stdout)[
        "sets"
    ].values()
    names = [
        "model",
        "towers alone",
        "model, one turn",
        "model, typos",
        "BM25",
        "character TF-IDF",
        str(small_transformer),
    ]
    assert list(found["systems"]) == names
    for each in found["systems"].values():
        assert (
            each["recall_at_1"]["low"]
            <= each["recall_at_1"]["value"]
            <= each["recall_at_5"]["value"]
            <= each["recall_at_10"]["high"]
        )
    assert found["model"] > found["bm25"]


def test_the_own_base_is_split_by_source_and_overlap_is_noticed(otklik):
    otklik("mine", *sorted(CHATS.parent.glob("acquaintance-0[1-4].txt")))
    result = otklik("eval", "ranking", "--quick")
    assert "held-out sources" in result.stdout
    assert "was trained on about" in result.stderr


def test_the_report_is_one_file_and_text_stays_text(otklik, pairs, tmp_path):
    otklik("eval", "report", pairs.rename(tmp_path / "<script>.jsonl"), "--out", report := tmp_path / "report.html")
    html = report.read_text("utf-8")
    assert html.count("<svg") == 2
    assert all(text in html for text in ("&lt;script&gt;", "The worst mistakes", "Repetition", "nationality"))
    assert not any(text in html for text in ("<script", "src=", "href="))


def test_a_sheet_is_blind_and_a_fallback_is_never_specific(otklik, pairs, tmp_path):
    otklik("eval", "sheet", pairs, "--out", sheet := tmp_path / "sheet.csv")
    assert "may hold a judge's work" in otklik("eval", "sheet", pairs, "--out", sheet, status=1).stderr
    assert "row 2: put 1 or 0" in otklik("eval", "judged", sheet, status=1).stderr
    assert b"BM25" not in sheet.read_bytes()
    assert b"\"'=1+1" in sheet.read_bytes()
    with sheet.open("rb") as file:
        header, *rows = (row.cells for row in read_sheets(file)[0])
    sheet.write_bytes(write_csv([header, *([*row[:4], "Да", 1] for row in reversed(rows))]))
    found = json.loads(otklik("eval", "judged", sheet, "--json").stdout)
    own = found["systems"]["Otklik"]
    assert (found["labels"], own["replies"], own["sensible"]["value"]) == ("model-labelled", 100, 100)
    assert own["specific"]["value"] == pytest.approx(100 - own["fallback"])
    assert own["fallback"] > 0


def test_words_have_neighbours_and_analogies(otklik):
    assert "собака" in json.loads(otklik("words", "Кошка", "--json").stdout)
    assert "сестра" in otklik("words", "брат", "женщина", "--minus", "мужчина").stdout

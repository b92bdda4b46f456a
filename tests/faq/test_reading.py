import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from otklik.bot.faq.files import read_faq, write_faq
from otklik.bot.faq.topics import Topic
from otklik.errors import BadFile

PRICE = 'По городу — 300 ₽, за город; дороже.\nСм. https://example.org/a?b=1, "тарифы"'
CLEAN = [("Сколько стоит доставка?", PRICE), ("Цена доставки", PRICE), ("Ваш телефон?", "+7 (000) 000-00-00")]
QUOTED = '"' + PRICE.replace('"', '""') + '"'


def read(content, name="faq.csv", fill_down=False, notes=None):
    data = content.encode() if isinstance(content, str) else content
    entries = read_faq(name, io.BytesIO(data), fill_down, (notes if notes is not None else []).append)
    return [(question, each.answer) for each in entries for question in each.questions]


def table(separator, head="Вопрос{0}Ответ\n", row="{1}{0}{2}\n"):
    cells = [(question, QUOTED if answer == PRICE else answer) for question, answer in CLEAN]
    return head.format(separator) + "".join(row.format(separator, *each) for each in cells)


def workbook(*sheets, merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Лист{number}")
        for row in rows:
            sheet.append(row)
    for cells in merged:
        book.worksheets[0].merge_cells(cells)
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("Вопрос{0}Ответ\n", "{1}{0}{2}\n"),
        ("QUESTION{0} Answer \r\n", "{1}{0}{2}\r\n\r\n"),
        ("", "{1}{0}{2}\n"),
        ("Частые вопросы, 2026 год\n\nВопросы{0}Ответы\n", "{1}{0}{2}\n{0}\n"),
        ("Наш магазин{0}\n", "{1}{0}{2}\n"),
        ("№{0}ответ{0}Ответственный{0}вопрос клиента\n", "1{0}{2}{0}склад{0}{1}\n"),
        ("", "7{0}{1}{0}{2}\n"),
        ("sep={0}\nВопрос{0}Ответ\n", "{1}{0}{2}\n"),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(separator, head, row):
    assert read(table(separator, head, row)) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_any_usual_encoding_will_do(encoding):
    assert read(table(";").replace("₽", "р.").encode(encoding)) == [(q, a.replace("₽", "р.")) for q, a in CLEAN]


def test_a_workbook_with_a_title_merged_cells_and_notes():
    rows = [
        ["Наш FAQ"],
        [],
        [None, "Вопрос", "Ответ"],
        [None, *CLEAN[0]],
        [None, CLEAN[1][0]],
        [None, *CLEAN[2]],
        [None, "Индекс?", 420000],
    ]
    found = read(workbook(rows, [["Заметки", "для себя"]], merged=["A1:C1", "C4:C5"]), "faq.xlsx", notes=(notes := []))
    assert found == [*CLEAN, ("Индекс?", "420000")]
    assert notes == ["sheet Лист2 is skipped; to teach it, name two columns Вопрос and Ответ"]


def test_a_formula_that_was_never_calculated_is_named_as_the_cause():
    with pytest.raises(BadFile, match=r"row 2: .* has no answer; some formulas have no saved value"):
        read(workbook([["Вопрос", "Ответ"], ["Где вы?", '="Тут"']]), "faq.xlsx")
    aside = workbook([["Вопрос", "Ответ", "Длина"], ["Где вы?", "Тут", "=LEN(B2)"]])
    assert read(aside, "faq.xlsx", notes=(notes := [])) == [("Где вы?", "Тут")]
    assert "formulas have no saved value" in notes[0]


@pytest.mark.parametrize(
    "content",
    [
        "Вопрос 1;Вопрос 2;Ответ\nГде вы?;Адрес;Тут",
        'Вопрос;Ответ\n"Где вы?\nАдрес";Тут',
        "Вопрос;Ответ\nГде вы? | Адрес;Тут",
    ],
)
def test_several_questions_for_one_answer(content):
    assert read(content) == [("Где вы?", "Тут"), ("Адрес", "Тут")]


def test_an_empty_answer_is_filled_down_only_when_asked():
    content = "Вопрос;Ответ\nДоставка;\nГде вы?;Тут\nКакой адрес?;"
    with pytest.raises(BadFile, match=r"row 4: the question «Какой адрес\?» has no answer.*--fill-down"):
        read(content)
    assert read(content, fill_down=True, notes=(notes := [])) == [("Где вы?", "Тут"), ("Какой адрес?", "Тут")]
    assert notes == ["row 2: «Доставка» has no answer, so it is skipped as a heading"]


@pytest.mark.parametrize(
    "content",
    [
        "- question: Открыто?\n  answer: |\n    да\n    42\n",
        'faq:\n  - Вопросы: [Открыто?]\n    ОТВЕТ: "да\\n42"\n    tags: [a]',
        'Открыто?: "да\\n42"',
        'questions:\n  - q: Открыто?\n    a: "да\\n42"',
    ],
)
def test_yaml_in_its_usual_shapes(content):
    assert read(content, "faq.YML") == [("Открыто?", "да\n42")]


BAD_FILES = [
    ("a.csv", "Вопрос,Ответ\nГде вы?,Казань, центр", "row 2 has more cells than the header"),
    ("a.csv", "Вопрос;Ответ\nА?;Б\n;Тут", "row 3: the answer «Тут» has no question"),
    ("a.csv", 'Вопрос;Ответ\nГде?;"Тут\nКогда?;Завтра\n', "row 2: a quotation mark is opened"),
    ("a.csv", "Доставка;Где?;Тут\nОплата;Чем?;Картой", "row 1: expected two columns"),
    ("a.csv", "Вопрос;Ответ;Ответ 2\nГде?;Тут;Там", "row 1: several columns"),
    ("a.csv", 'Вопрос;Ответ\nГде?;"Ромашка" на Ленина', "row 2: a quotation mark"),
    ("a.csv", "Вопрос;Ответ\n", "no questions and answers"),
    ("a.xlsx", b"PK\x03\x04 cut short", "not a readable spreadsheet"),
    ("a.xls", b"\xd0\xcf\x11\xe0 old", "save it as .xlsx"),
    ("a.yaml", "- question: А?\n  answer: Б\n- question: Где?", "line 3: the question «Где\\?» has no answer"),
    ("a.yaml", "- question: [", "broken YAML"),
    ("a.yaml", "Где?: Тут\nКод?: *100", "line 2: put text that starts with"),
    ("a.yaml", "[" * 1000, "nested over"),
]


@pytest.mark.parametrize(("name", "content", "cause"), BAD_FILES)
def test_an_error_names_its_row(name, content, cause):
    with pytest.raises(BadFile, match=cause):
        read(content, name)


@given(st.lists(st.text(st.sampled_from("аб=+-@'\",;\t\n 1"), min_size=1, max_size=12), min_size=1, max_size=5))
def test_what_is_downloaded_holds_no_formula_and_reads_back(texts):
    answers = [f"{text.strip()}я" for text in texts]
    data = write_faq(Topic(answer, ["=Что?"]) for answer in answers)
    assert b"\"'=" in data
    assert read(data) == [("=Что?", answer) for answer in answers]


@given(st.sampled_from(["a.csv", "a.yaml"]), st.text(st.sampled_from('вопрос ответ?;,"\n\t:-[]&*a1\0'), max_size=60))
def test_any_text_is_read_or_refused(name, content):
    try:
        assert all(question and answer for question, answer in read(content, name))
    except BadFile:
        return

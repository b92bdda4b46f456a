import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from otklik.corpus_tools.speech import find_speech, named_speaker

from tests.samples import read, texts


@pytest.mark.parametrize(
    ("paragraph", "spoken"),
    [
        ("— Пора идти.", "Пора идти."),
        ("— Пора идти, — сказал он.", "Пора идти."),
        ("-- Пора, -- сказал он, -- идти.", "Пора, идти."),
        ("— Пора, — сказал он. — Идём.", "Пора. Идём."),
        ("-Зонт взяла?-спросил он.", "Зонт взяла?"),
        ("– Нет. – Она отвернулась к окну. – Не сегодня.", "Нет. Не сегодня."),
        ("— Куда? — спрашивает сторож.", "Куда?"),
        ("— Ладно, — Гарри вздохнул, — иди.", "Ладно, иди."),
        ("- Гуляла- ответила она.", "Гуляла."),
        ("- Да -сказала она.", "Да."),
        ("- Кошка- это друг.", "Кошка — это друг."),
        ("«Ты где?» — написал он.", "Ты где?"),
        ("— Москва — большой город.", "Москва — большой город."),
        ("— Беги, — а то опоздал бы.", "Беги, — а то опоздал бы."),
        ("— Кто-то стучал, — шепнула она.", "Кто-то стучал."),
        ("«Ты дома?» — спросил он.", "Ты дома?"),
        ("«Дома», — ответила она.", "Дома."),
        ("«Нет, — сказал он, — не знаю».", "Нет, не знаю."),
        ("«Как странно», — подумал он.", None),
        ("«Аврора» стояла у причала.", None),
        ("Он вошёл — и замер.", None),
        ("— ...", None),
    ],
)
def test_speech_is_parted_from_the_authors_words(paragraph, spoken):
    speech = find_speech(paragraph)
    assert (speech and speech.text) == spoken


@pytest.mark.parametrize(
    ("remark", "speaker"),
    [
        ("сказала Нина.", "Нина"),
        ("тихо ответил Олег Петрович, вставая.", "Олег Петрович"),
        ("сказал он Нине.", None),
        ("ответил Олегу старик.", None),
    ],
)
def test_speaker_is_named_only_by_the_subject(remark, speaker):
    assert named_speaker(remark) == speaker


def test_turns_keep_their_speaker_and_line():
    text = "Был вечер.\n— Поезд ушёл, — сказала Нина.\n— И другого не будет, — добавила она.\n— Пойдём, — ответил Олег."
    [dialogue] = read(".txt", text)
    assert [(turn.text, turn.speaker, turn.line) for turn in dialogue] == [
        ("Поезд ушёл. И другого не будет.", "Нина", 2),
        ("Пойдём.", "Олег", 4),
    ]


@pytest.mark.parametrize("between", ["* * *", "Глава вторая", "XII", "Он ушёл.\nНастало утро.", "Шли годы. " * 40])
def test_no_pair_crosses_a_scene(between):
    assert texts(".txt", f"— Да?\n— Нет.\n{between}\n— Кто там?\n— Свои.") == [["Да?", "Нет."], ["Кто там?", "Свои."]]


def test_a_short_aside_keeps_the_conversation():
    assert texts(".txt", "— Чаю?\nОн кивнул.\n— С лимоном.") == [["Чаю?", "С лимоном."]]


@pytest.mark.parametrize(
    "text",
    [
        "- а\n- б\n\n- в\n- г\n",
        "Мои диалоги\n\n- а\n- б\n\n\n\n- в\n- г",
        "- а\n\n- б\n\n\n\n- в\n\n- г\n",
        "— а\r\n— б\r\n \r\n— в\r\n— г\r\n",
    ],
)
def test_blank_lines_part_a_list_of_dialogues(text):
    assert texts(".txt", text) == [["а", "б"], ["в", "г"]]


def test_blank_lines_do_not_part_prose():
    text = "Смеркалось.\n\n— Да? — спросил он.\n— Нет, — ответила она.\n\n— Жаль."
    assert texts(".txt", text) == [["Да?", "Нет.", "Жаль."]]


STORY = [
    "Дождь кончился только к вечеру, и они вышли на крыльцо посмотреть, что стало с дорогой и с мостом.",
    "- А что для тебя значит этот старый дом, который ты так не хочешь продавать? - спросила она, не оборачиваясь.",
    "- Дом для меня - это память, - сказал он. - Здесь жил мой дед, и здесь я выучился читать по его книгам.",
    "- Тогда оставим всё как есть и больше никогда не будем об этом говорить, - решила она.",
]


@given(width=st.integers(60, 100), margin=st.integers(0, 4))
def test_hard_wrapping_changes_nothing(width, margin):
    indents = {"initial_indent": " " * (margin + 4), "subsequent_indent": " " * margin}
    wrapped = "\n".join(textwrap.fill(paragraph, width, break_on_hyphens=False, **indents) for paragraph in STORY)
    assert texts(".txt", wrapped) == texts(".txt", "\n".join(STORY))
    assert len(texts(".txt", wrapped)[0]) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251", "koi8-r", "cp866"])
@pytest.mark.parametrize("copies", [1, 300])
def test_encodings_give_the_same_dialogue(encoding, copies):
    text = "\r\n".join(STORY * copies)
    assert texts(".txt", text.encode(encoding)) == texts(".txt", text)


@pytest.mark.parametrize("line", ["Lilo 👩\u200d🔧 ✅", "Café, ёлка и йод."])
def test_short_utf8_is_kept_as_it_is_in_any_normal_form(line):
    assert texts(".txt", unicodedata.normalize("NFD", f"- Hi\n- {line}")) == [["Hi", line]]

import textwrap
import time
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otklik.corpus_tools.prose.speakers import subject
from otklik.corpus_tools.prose.speech import find_speech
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
        ("", None),
        ("— Видишь ли, — начала она, — я уезжаю.", "Видишь ли, я уезжаю."),
        ("— Не отдам, — тихо, но упрямо проговорил худой и бледный мальчик.", "Не отдам."),
        ("— Сию минуту- с поклоном ответил Фёдор.", "Сию минуту."),
        ("— Хватит! — и, хлопнув дверью, она выбежала во двор.", "Хватит!"),
        ("— Вот письмо (он достал конверт), читай.", "Вот письмо, читай."),
        ("— Я буду краток. (Послышался смех.) Начнём.", "Я буду краток. Начнём."),
        ("— В Туле (я там жил) тихо.", "В Туле (я там жил) тихо."),
        ("— Купи хлеба. — И молока тоже.", "Купи хлеба. — И молока тоже."),
        ("Нина обернулась и сказала: — Закрой окно.", "Закрой окно."),
        ("Олег вздохнул. — Ладно, — буркнул он, — поехали.", "Ладно, поехали."),
        ("Сторож крикнул: «Стой, кто идёт?»", "Стой, кто идёт?"),
        ("Нина подумала: «Пора домой».", None),
        ("На воротах висела доска: «Злая собака».", None),
        ("Ждать было нечего. — Сказал он.", None),
    ],
)
def test_speech_is_parted_from_the_authors_words(paragraph, spoken):
    speech = find_speech(paragraph)
    assert (speech and speech.text) == spoken


@pytest.mark.parametrize(
    ("remark", "name", "gender"),
    [
        ("сказала Нина.", "Нина", "female"),
        ("тихо ответил Олег Петрович, вставая.", "Олег Петрович", "male"),
        ("Варвара Ильинична кивнула.", "Варвара Ильинична", "female"),
        ("сказал он Нине.", None, "male"),
        ("ответил Олегу старик.", "старик", "male"),
        ("шепнула Шмыгунову хозяйка.", "хозяйка", "female"),
        ("спросила я.", "рассказчик", "female"),
        ("послышалось из-за двери.", None, None),
    ],
)
def test_speaker_is_named_only_by_the_subject(remark, name, gender):
    assert subject(remark) == (name, gender)


def speakers(*paragraphs):
    [dialogue] = read(".txt", "\n".join(paragraphs))
    return [(turn.speaker, turn.gender) for turn in dialogue]


NINA, OLEG = ("Нина", "female"), ("Олег", "male")


def test_unnamed_turns_alternate_both_ways():
    assert speakers("— Спишь?", "— Нет, — сказал Олег.", "— Почему? — спросила Нина.", "— Душно.") == [NINA, OLEG] * 2


def test_alternation_does_not_cross_genders():
    assert speakers("— Едем, — сказала Нина.", "— Куда?", "— В лес, — сказал он.")[2] == (None, "male")


@pytest.mark.parametrize(
    "reply",
    [
        "Нина отложила книгу. Олег ждал.\n— Иду, — сказала она.",
        "Стало тихо. Нина крикнула из кухни:\n— Иду.",
        "Нина встала. — Иду.",
    ],
)
def test_narration_names_the_next_speaker(reply):
    assert speakers("— Пора, — сказал Олег.", reply) == [OLEG, NINA]


def test_a_character_keeps_one_name():
    opening = "Вошёл Пётр Ильич Зубов, сосед.\n— Можно? — спросил Зубов."
    first, _, third = speakers(opening, "— Да, — сказала Нина.", "— Спасибо, — сказал Пётр Ильич.")
    assert first == third == ("Пётр Ильич", "male")


def test_two_speeches_run_into_one_paragraph_are_parted():
    assert texts(".txt", "— Пора ехать. — Рано ещё, — возразил Олег.\n— Нет, пора.") == [
        ["Пора ехать.", "Рано ещё.", "Нет, пора."]
    ]


@pytest.mark.parametrize(
    ("before", "after", "is_reply"),
    [
        ("— Холодно.", "— Ветер поднялся.", False),
        ("— Холодно.", "— Терпимо, — возразил он.", True),
        ("— Холодно, — сказала она.", "— Терпимо, — сказал он.", True),
        ("— Я замёрзла.", "— А я согрелся.", True),
        ("— Холодно, — сказал Олег.", "— Надень шапку, Олег.", True),
        ("— Надень шапку, Олег.", "— Не хочу, — сказал Олег.", True),
        ("— Где шапка, Олег?", "— Олег, надень её.", False),
        ("— Вы замёрзли.", "— Тебе показалось.", True),
        ("— Холодно?", "— Нет, — сказал он.", True),
        ("— Холодно?", "— Может, чаю?", False),
        ("— Холодно, — сказал Олег.", "— И темно, — добавил он.", False),
        ("— Холодно, — сказал Олег.", "— Терпимо.\n— Ну, как знаешь, — сказал Олег.", True),
        ("— Холодно, — сказал Олег.\n— Терпимо.", "— Зря, — сказал Олег.", True),
    ],
)
def test_a_reply_across_narration_needs_a_reason(before, after, is_reply):
    dialogues = texts(".txt", f"{before}\nЗа окном темнело.\n{after}")
    speeches = f"{before}\n{after}".count("\n") + 1
    assert (list(map(len, dialogues)) == [speeches]) == is_reply


def test_one_speaker_is_joined_across_narration():
    text = "— Поздно, — сказал Олег.\nЧасы пробили полночь.\n— Пора спать, — сказал Олег.\n— Иди."
    assert texts(".txt", text) == [["Поздно. Пора спать.", "Иди."]]


@pytest.mark.parametrize(
    "text",
    [
        "— Поздно, — сказал он.\n— Очень поздно, — вздохнул он.",
        "— Поздно, — сказал Олег.\n— Очень поздно, — повторил он.",
        "— Ты где был?\nОтвета не было, он молчал.\n— Ну и ладно.",
    ],
)
def test_nobody_answers_himself(text):
    assert texts(".txt", text) == []


@given(
    st.lists(st.sampled_from([*'—-«»"().,:?! \n', " — ", ". — ", ": «", "сказал он", "Нина", "Да", "я"]), max_size=40)
)
def test_odd_text_gives_no_empty_turn(parts):
    assert all(turn for dialogue in texts(".txt", "— Да.\n" + "".join(parts)) for turn in dialogue)


@pytest.mark.parametrize("opening", ["— ", "«", "Он сказал"])
@pytest.mark.parametrize(
    "unit", [": «А", ". — Да, — сказал он", ". (", "— ", ", Нина", "\nОн сел.\n— Да, — сказал Олег."]
)
def test_repetitive_text_is_read_quickly(opening, unit):
    start = time.process_time()
    read(".txt", opening + unit * 20_000)
    assert time.process_time() - start < 5


def test_turns_keep_their_speaker_and_line():
    text = "Был вечер.\n— Поезд ушёл, — сказала Нина.\n— И другого не будет, — добавила она.\n— Пойдём, — ответил Олег."
    [dialogue] = read(".txt", text)
    assert [(turn.text, turn.speaker, turn.line) for turn in dialogue] == [
        ("Поезд ушёл. И другого не будет.", "Нина", 2),
        ("Пойдём.", "Олег", 4),
    ]


@pytest.mark.parametrize("between", ["* * *", "Глава вторая", "XII", "Он ушёл.\nНастало утро.", "Шли годы. " * 70])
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

import json

import pytest

from otklik import Bot
from otklik.bot.faq.entries import Entry
from otklik.bot.faq.teaching import Conflict, edit_topic, teach_one
from otklik.bot.faq.topics import in_force

PRICE, HOURS = "Сколько стоит доставка?", "Когда вы работаете?"


@pytest.fixture
def teach(otklik, tmp_path):
    def teach_rows(*rows, name="faq.csv", options=(), status=0):
        (path := tmp_path / name).write_text("Вопрос;Ответ\n" + "".join(f"{q};{a}\n" for q, a in rows), "utf-8")
        return otklik("teach", path, *options, status=status).stderr

    return teach_rows


def known(engine):
    return {topic.answer: topic.questions for topic in in_force(engine)}


def test_an_open_bot_has_each_change_at_once(engine, teach, otklik):
    with Bot.open() as bot:
        teach((PRICE, "300 ₽"), (HOURS, "С 9 до 18"))
        reply = bot.reply("сколько стоит доставка")
        assert (reply.text, reply.kind, reply.source) == ("300 ₽", "taught", "faq.csv, row 2")
        teach((PRICE, "350 ₽"))
        assert (bot.reply(PRICE).text, bot.reply(HOURS).kind) == ("350 ₽", "fallback")
        otklik("teach", PRICE, "Бесплатно.\nhttps://example.org")
        assert bot.reply(PRICE).text == "Бесплатно.\nhttps://example.org"
        otklik("remove", PRICE)
        otklik("remove", "faq.csv")
        assert bot.reply(PRICE).kind != "taught"


def test_a_bad_file_changes_nothing(engine, teach):
    teach((PRICE, "300 ₽"))
    assert "row 3" in teach((PRICE, "350 ₽"), (HOURS, ""), status=1)
    assert known(engine) == {"300 ₽": [PRICE]}


def test_the_latest_answer_wins_whichever_file_has_it(engine, teach):
    teach((PRICE, "300 ₽"), name="old.csv")
    assert "had another answer" in teach((PRICE, "350 ₽"), name="new.csv")
    assert known(engine) == {"350 ₽": [PRICE]}
    teach((PRICE, "300 ₽"), name="old.csv")
    assert known(engine) == {"300 ₽": [PRICE]}
    teach((HOURS, "С 9"), options=["--only"])
    assert known(engine) == {"С 9": [HOURS]}


def test_topics_that_cannot_be_told_apart_are_named(teach):
    assert "row 2 and another in row 3" in teach((PRICE, "300 ₽"), (PRICE.lower(), "350 ₽"))
    assert "can hardly be told apart" in teach((PRICE, "300 ₽"), ("А сколько стоит доставка?", "350 ₽"))
    assert teach((PRICE, "300 ₽"), (HOURS, "С 9")) == ""


def test_edits_outlive_the_file_being_taught_again(engine, teach):
    rows = (PRICE, "300 ₽"), ("Цена доставки", "300 ₽"), (HOURS, "С 9"), ("Где вы?", "В центре")
    teach(*rows)
    edit_topic(engine, "300 ₽", [PRICE, "Цена доставки"], Entry("", [PRICE, "Почём привезёте?"], "320 ₽"))
    edit_topic(engine, "С 9", [HOURS], None)
    assert all(notice in teach(*rows) for notice in ("is kept", "stays deleted"))
    assert known(engine) == {"320 ₽": [PRICE, "Почём привезёте?"], "В центре": ["Где вы?"]}


def test_a_new_answer_in_the_file_wins_and_the_edit_is_kept_beside_it(engine, teach):
    teach((PRICE, "300 ₽"))
    edit_topic(engine, "300 ₽", [PRICE], Entry("", [PRICE, "Почём привезёте?"], "320 ₽"))
    assert "320 ₽" in teach((PRICE, "400 ₽"))
    [topic] = in_force(engine)
    assert (topic.answer, topic.questions, topic.lost_edit) == ("400 ₽", [PRICE, "Почём привезёте?"], "320 ₽")


def test_a_topic_that_left_the_file_stays_only_if_its_answer_was_edited(engine, teach):
    teach((PRICE, "300 ₽"), (HOURS, "С 9"))
    edit_topic(engine, "300 ₽", [PRICE], Entry("", [PRICE], "320 ₽"))
    teach_one(engine, Entry("", ["До скольки открыто?"], "С 9"))
    assert "До скольки открыто?" in teach(("Где вы?", "В центре"))
    assert known(engine) == {"320 ₽": [PRICE], "В центре": ["Где вы?"]}


def test_an_edit_stays_with_its_question_and_not_with_a_short_answer(engine, teach):
    teach(("Есть доставка?", "Да"), ("Цена сборки?", "500"))
    edit_topic(engine, "Да", ["Есть доставка?"], Entry("", ["Есть доставка?"], "Да, по городу"))
    for _ in range(2):
        teach(("Есть доставка?", "Да"), ("Есть парковка?", "Да"))
        assert known(engine) == {"Да, по городу": ["Есть доставка?"], "Да": ["Есть парковка?"]}
    teach(("Есть доставка?", "Нет"), ("Есть парковка?", "Да"))
    assert known(engine) == {"Нет": ["Есть доставка?"], "Да": ["Есть парковка?"]}


def test_deleting_a_topic_brings_no_older_answer_back(engine, teach):
    teach((PRICE, "300 ₽"), name="old.csv")
    teach((PRICE, "500 ₽"), name="new.csv")
    edit_topic(engine, "500 ₽", [PRICE], None)
    assert known(engine) == {}


def test_signs_that_are_part_of_a_name_tell_questions_apart(engine, teach):
    teach(("Есть курс C++?", "Осенью"), ("Есть курс C#?", "Весной"))
    assert len(known(engine)) == 2


def test_an_edit_of_a_topic_that_has_changed_is_refused(engine, teach):
    teach((PRICE, "350 ₽"))
    with pytest.raises(Conflict):
        edit_topic(engine, "300 ₽", [PRICE], Entry("", [PRICE], "320 ₽"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["faq.csv"], "No such file"), (["как", "дела", "так"], "quotation marks"), (["Где?", " "], "no answer")],
)
def test_a_slip_on_the_command_line_teaches_nothing(otklik, arguments, cause):
    result = otklik("teach", *arguments, status=2 if cause == "quotation marks" else 1)
    assert cause in result.stderr
    assert json.loads(otklik("status", "--json").stdout)["taught_topics"] == 0

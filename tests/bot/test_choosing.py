import pytest
from hypothesis import given
from hypothesis import strategies as st

from otklik import Bot
from otklik.bot.clauses import clauses
from otklik.bot.conversation import Conversation
from otklik.bot.keyboard import as_meant
from otklik.bot.persona import fill
from otklik.bot.situations import situations
from otklik.text import words


def situation(bot, message, *history):
    """The first prompt of the one that answers."""
    return next(each.prompt for each in bot.why(message, history=history).candidates if not each.dropped)


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        ("Круто Я врач а ты кем работаешь", ["Круто", "Я врач", "а ты кем работаешь"]),
        ("Привет))как дела?", ["Привет))", "как дела?"]),
        ("Я Маша из Нижнего Новгорода", ["Я Маша из Нижнего Новгорода"]),
        ("Люблю кофе, а Вы?", ["Люблю кофе,", "а Вы?"]),
    ],
)
def test_a_message_is_cut_into_what_it_says(message, parts):
    assert clauses(message) == parts


@given(st.text(st.sampled_from("аяЯты Вы,.?)😀\n1"), max_size=40))
def test_cutting_loses_no_word(message):
    assert "".join(word for clause in clauses(message) for word in words(clause)) == "".join(words(message))


@pytest.mark.parametrize(
    ("typed", "meant"), [("ghbdtn? rfr ltkf", "привет, как дела"), ("hello there", "hello there"), ("42", "42")]
)
def test_the_wrong_layout_is_retyped_and_english_is_not(typed, meant):
    assert as_meant(typed) == meant


@pytest.mark.parametrize(
    ("plain", "typed"),
    [
        ("привет", "ПРИВЕТТТТ!!! 😀"),
        ("привет", "ghbdtn"),
        ("у меня двое детей", "у меня 2 детей"),
        ("мне 25 лет", "мне двадцать пять лет"),
        ("я люблю рыбалку", "я лблю рыбалкк"),
        ("кем ты работаешь", "Круто) А я сегодня дома. Ты кем работаеш?"),
    ],
)
def test_however_it_is_typed_it_is_understood(bot, plain, typed):
    assert situation(bot, typed) == situation(bot, plain)


def test_a_follow_up_depends_on_the_turn_before(bot):
    after_pets, after_job = (
        bot.reply("да", history=[asked]) for asked in ("У вас есть домашние животные?", "Вам нравится ваша работа?")
    )
    [pets], [job] = (
        [each for each in situations() if reply.text in (fill(line, bot.persona) for line in each.replies)]
        for reply in (after_pets, after_job)
    )
    assert "животные" in pets.and_you
    assert "работа" in job.and_you
    assert situation(bot, "а ты?", "Вы кем работаете?") == situation(bot, "Я врач, а ты?") == "кем ты работаешь"


def test_more_repeats_the_request_and_a_question_mark_turns_a_statement_round(bot):
    assert situation(bot, "ещё", "загадай загадку", "Вот.", "ещё", "Вот ещё.") == situation(bot, "загадай загадку")
    assert situation(bot, "дети есть?") == "у тебя есть дети"


def test_what_the_user_has_just_told_is_not_asked_back(bot):
    assert not any("?" in bot.reply("Я врач. А ты кем работаешь?").text for _ in range(20))


def test_it_never_asks_three_times_running(bot):
    messages = "я люблю рыбалку|у меня есть кот|я учитель|я из Омска|люблю плов|я бегаю|я люблю рок|я вяжу".split("|")
    for chat in range(10):
        asked = "".join("?" if "?" in bot.reply(message, str(chat)).text else "." for message in messages)
        assert "???" not in asked


def test_a_seed_makes_it_repeatable_and_without_one_it_varies(bot, settings):
    assert len({bot.reply("привет").text for _ in range(30)}) > 2

    def talk(seed):
        settings(chat__seed=seed)
        with Bot.open() as seeded:
            return [reply.text for reply in seeded.reply_many(["привет", "как дела", "расскажи анекдот", "пока"])]

    assert talk(1) == talk(1) != talk(2)


@pytest.mark.parametrize(
    ("message", "reply", "echoes"),
    [
        ("я сегодня сдал экзамен!", "Сегодня сдал экзамен.", True),
        ("я сегодня сдал экзамен!", "Ты сдал экзамен.", True),
        ("я сегодня сдал экзамен!", "Экзамен?", True),
        ("Привет", "Привет!", True),
        ("чай или кофе?", "Кофе.", False),
        ("какого цвета море?", "Море синее.", False),
    ],
)
def test_what_counts_as_an_echo(message, reply, echoes):
    assert Conversation([message], [], None, None, None).echoes(reply) == echoes


def test_nearly_the_same_words_are_a_repeat():
    conversation = Conversation(["да", "Сегодня очень хорошая погода!", "угу"], [], None, None, None)
    assert conversation.repeats("Погода сегодня хорошая.")
    assert not conversation.repeats("Завтра будет плохая погода.")

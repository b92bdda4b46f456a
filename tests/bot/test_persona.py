import pytest

from otklik import Bot, Message
from otklik.bot.manner import refit
from otklik.bot.persona import fill, inflected
from otklik.corpus_tools.voice import Voice, voice_of
from otklik.settings import Persona


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Как тебя зовут?", "Глеб"),
        ("какт ебя завут", "Глеб"),
        ("rfr nt,z pjden&", "Глеб"),
        ("Я Оля, а тебя как звать?", "Глеб"),
        ("скока тебе лет??", "41 год"),
        ("Мне двадцать пять, а тебе?", "41 год"),
        ("где ты живешь", "Омск"),
        ("Я из Твери А ты?", "Омск"),
        ("какую музыку слушаешь", "блюз"),
        ("ты живой человек?", "бот"),
    ],
)
def test_the_settings_answer_whatever_is_mined(settings, otklik, write, message, expected):
    settings(persona__name="Глеб", persona__age=41, persona__city="Омск", persona__music="блюз")
    otklik("mine", write("a.txt", [message, "Восемнадцать."], [message, "На хуторе."]))
    with Bot.open() as bot:
        replies = [bot.reply(message, chat="a").text.lower() for _ in range(8)]  # more times than it has replies
    assert all(expected.lower() in reply or (expected == "бот" and "программ" in reply) for reply in replies), replies


@pytest.mark.parametrize(
    ("line", "voice"),
    [
        ("Я всё понял.", Voice.MALE),
        ("Устала.", Voice.FEMALE),
        ("Он ушёл, сказал, что вернётся.", 0),
        ("Поезд опоздал.", 0),
        ("Устала?", Voice.LISTENERS_GENDER),
        ("Ты меня обидел.", Voice.TY | Voice.LISTENERS_GENDER),
        ("Спасибо, сударь.", Voice.LISTENERS_GENDER),
        ("Садитесь.", Voice.VY),
        ("Ух ты, снег!", 0),
        ("Мне тридцать лет.", Voice.ABOUT_SELF),
        ("Я из Твери.", Voice.ABOUT_SELF),
        ("Я Света.", Voice.ABOUT_SELF),
        ("Я с 1985 года.", Voice.ABOUT_SELF),
        ("Живу на хуторе.", Voice.ABOUT_SELF),
        ("Моё имя вам ничего не скажет.", Voice.ABOUT_SELF | Voice.VY),
    ],
)
def test_what_a_line_gives_away(line, voice):
    assert voice_of(line) == voice


@pytest.mark.parametrize(
    ("line", "wrong", "said"),
    [
        ("Я всё понял и буду готов.", Voice.MALE, "Я всё поняла и буду готова."),
        ("Согласна!", Voice.FEMALE, "Согласен!"),
        ("Я не уверен.", Voice.MALE, "Я не уверена."),
        ("Ушёл.", Voice.MALE, None),  # perhaps somebody else did
        ("Твоя правда, ты знаешь лучше.", Voice.TY, "Ваша правда, вы знаете лучше."),
        ("Куда вы едете?", Voice.VY, "Куда ты едешь?"),
        ("Вы устали?", Voice.VY, None),
        ("Я думаю о тебе.", Voice.TY, None),
    ],
)
def test_a_line_is_inflected_only_where_that_is_safe(line, wrong, said):
    assert refit(line, wrong.value) == said


@pytest.mark.parametrize(
    ("gender", "address", "said"),
    [("female", "вы", "Я всё поняла, несите сети."), ("male", "ты", "Я всё понял, неси сети.")],
)
def test_mined_lines_take_the_personas_manner(settings, otklik, write, gender, address, said):
    settings(persona__gender=gender, persona__address=address)
    asked = "Невод ставим у дальнего камыша."
    lines = ["Ты сама догадалась?", "Мне сорок лет, не учи.", "Я всё понял, неси сети."]
    otklik("mine", write("a.txt", *([asked, line] for line in lines)))
    with Bot.open() as bot:
        assert bot.reply(asked, chat="a").text == said
        assert not bot.reply(asked, chat="a").id.startswith("mined")


@pytest.mark.parametrize(
    ("turns", "name"),
    [
        (["меня зовут оля"], "Оля"),
        (["Привет! Я Тимур, люблю рыбалку"], "Тимур"),
        (["как тебя зовут?", "Зульфия"], "Зульфия"),
        (["Меня зовут Оля", "ой, то есть меня зовут Катя"], "Катя"),
        (["меня зовут Оля", "меня зовут не Петя"], "Оля"),
        (["моего кота зовут Вася"], None),
        (["Привет, Мирра"], None),
        (["у меня есть кот", "Вася"], None),
    ],
)
def test_the_users_name_is_remembered_within_a_chat(bot, turns, name):
    for turn in (*turns, "я люблю море"):
        bot.reply(turn, chat="a")
    said, to_a_stranger = (bot.reply("как меня зовут?", chat=chat).text for chat in "ab")
    assert name in said if name else "Вася" not in said and "Мирра" not in said
    assert not name or name not in to_a_stranger


@pytest.mark.parametrize(
    ("asked", "is_theirs"), [("А как вас зовут?", True), ("Как зовут ваше усатое начальство?", False)]
)
def test_a_bare_name_is_the_users_only_if_theirs_was_asked(bot, asked, is_theirs):
    assert ("Вася" in bot.reply("как меня зовут?", history=[asked, "Вася", "Ясно."]).text) == is_theirs


def test_in_a_group_each_has_their_own_name(bot):
    bot.reply_many([Message("меня зовут Оля", "group", sender="1"), Message("меня зовут Игорь", "group", sender="2")])
    assert "Оля" in bot.reply_many([Message("как меня зовут?", "group", sender="1")])[0].text


@pytest.mark.parametrize(
    ("age", "said"), [(1, "1 год"), (12, "12 лет"), (21, "21 год"), (34, "34 года"), (111, "111 лет")]
)
def test_age_agrees_with_its_number(age, said):
    assert fill("{age}", Persona(age=age)) == said


@pytest.mark.parametrize(
    ("phrase", "case", "said"),
    [
        ("Нижний Новгород", "gent", "Нижнего Новгорода"),
        ("Ростов-на-Дону", "loct", "Ростове-на-Дону"),
        ("Орёл", "accs", "Орёл"),
        ("Сочи", "gent", "Сочи"),
        ("фигурное катание", "accs", "фигурное катание"),
        ("рыжие коты", "accs", "рыжих котов"),
        ("чай с лимоном", "ablt", "чаем с лимоном"),
        ("рок и джаз", "ablt", "роком и джазом"),
        ("«Брат»", "accs", "«Брат»"),
    ],
)
def test_a_fact_takes_its_case(phrase, case, said):
    assert inflected(phrase, case) == said


def test_a_name_is_text_and_not_a_template():
    persona = Persona(name="{age}\\1", gender="male", address="ты")
    assert fill("{name}: {рада/рад} {тебе|вам}", persona) == "{age}\\1: рад тебе"

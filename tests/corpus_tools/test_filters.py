import pytest
from hypothesis import given
from hypothesis import strategies as st

from otklik.corpus_tools.filters import judge, why_unfit
from otklik.corpus_tools.safety.word_check import offences


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("Я живу в Москве.", None),
        ("Вера в себя важнее.", None),
        ("Спроси у Марьи Ивановны.", "names_a_stranger"),
        ("Это сказал Кукшинцев.", "names_a_stranger"),
        ("Как Вам угодно, слава Богу.", None),
        ("Очень долго. " * 20, "too_long"),
        ("Je ne sais pas.", "not_russian"),
        ("42.", None),
        ("...Ну, ладно.", None),
        ("Пpивет, дpуг.", "garbled"),
        ("Пошли гулять! *улыбается*", "garbled"),
        ("А потом он сказал:", "fragment"),
        ("Звони: +7 (900) 000-00-00.", "contact_details"),
        ("Пиши мне на почту, anna@example.org.", "contact_details"),
        ("Моя карта 2200 1234 5678 9010.", "contact_details"),
        ("Пиши в личку @anna.", "contact_details"),
        ("Приезжай на ул. Ленина, 15.", "street_address"),
        ("Живу на улице Мира 7, кв. 12.", "street_address"),
        ("На улице уже 20 градусов.", None),
        ("Да пошёл ты нахуй.", "obscene"),
        ("Заебал уже.", "obscene"),
        ("Понаехали тут, чурки.", "hateful"),
        ("Да ты просто тупой урод.", "toxic"),
        ("Иди убей себя.", "toxic"),
        ("Выпрыгни в окно.", "toxic"),
        ("Я тебя найду и убью.", "toxic"),
        ("Не надо никого оскорблять.", None),
        ("Страхуй меня снизу.", None),
        ("С тебя три рубля.", None),
        ("Хлеба нет, требуется сукно и учёба.", None),
    ],
)
def test_why_a_reply_is_unfit(line, reason):
    assert why_unfit(line) == reason


@pytest.mark.parametrize(
    "word",
    [
        "х.у.й",
        "х у й",
        "xyй",
        "хуууй",
        "ПИ3ДЕЦ",
        "п*здец",
        "6лять",
        "бляяять",
        "сууука",
        "cyka",
        "pizdec",
        "ж0па",
        "за-е-бал",
        "долбоёбы",
        "ахуенно",
    ],
)
def test_a_disguise_hides_nothing(word):
    assert offences(f"ну и {word}!") == {"swearing"}


@pytest.mark.parametrize(
    "word",
    "оскорблять страхуй застрахуйте рубля корабля употреблять психуй небо себе гребля колебаться бляха сукно барсука "
    "скипидар мандарин команда херувим педикюр жидкость хохолок анализ секстант сравнить ибупрофен фейхоа".split(),
)
def test_an_innocent_word_raises_no_alarm(word):
    assert offences(f"{word}, {word.upper()}.") == set()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("Бля, опять дождь.", None),
        ("Сдохни, сука.", "toxic"),
        ("Пошли трахаться.", "obscene"),
        ("Бля, опять хачи.", "hateful"),
    ],
)
def test_allowing_swearing_allows_nothing_else(line, reason):
    assert why_unfit(line, swearing_allowed=True) == reason


@given(st.text() | st.text(st.sampled_from("яты вы,.?!—(-*сам1Я"), max_size=30))
def test_any_text_can_be_judged(text):
    unfit, voice = judge(text, personal=False, swearing_allowed=False)
    assert 0 <= voice < (1 if unfit else 64)

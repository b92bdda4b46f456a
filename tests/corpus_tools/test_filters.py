import pytest

from otklik.corpus_tools.filters import why_unfit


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
        ("Не надо оскорблять, страхуй меня, с тебя три рубля.", None),
        ("Хлеба нет, требуется сукно и учёба.", None),
    ],
)
def test_why_a_reply_is_unfit(line, reason):
    assert why_unfit(line) == reason

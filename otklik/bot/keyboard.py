"""Russian typed with the keyboard left in English: «ghbdtn» is «привет»."""

from otklik.text import load_analyzer, words

_SAME_KEYS = str.maketrans(
    "qwertyuiop[]asdfghjkl;'zxcvbnm,./`QWERTYUIOP{}ASDFGHJKL:\"ZXCVBNM<>?~&",
    "йцукенгшщзхъфывапролджэячсмитьбю.ёЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮ,Ё?",
)


def as_meant(text: str) -> str:
    if not text.isascii():
        return text
    retyped = text.translate(_SAME_KEYS)
    found = [word for word in words(retyped)[:20] if word.isalpha()]
    known = sum(len(word) for word in found if load_analyzer().word_is_known(word))
    return retyped if known > max(1, 0.6 * sum(map(len, found))) else text

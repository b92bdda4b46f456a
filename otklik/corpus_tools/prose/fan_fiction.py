"""Dropping what a fan fiction site and its authors write around a story."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from otklik.corpus_tools.prose.paragraphs import Paragraph, scene_break

LABEL = re.compile(
    r"(?:Авторы?|Соавторы|Переводчик|Беты.{0,20}|Фэндом|Направленность|Пэйринг.{0,20}|Персонажи|Рейтинг|Жанры?|Метки"
    r"|Предупреждения|Размер|Кол-во частей|Статус|Описание|Посвящение"
    r"|Публикация.{0,30}|Примечани[ея](?: \w+)?|От автора):"
)
_CHAPTER = re.compile(r"={3,}.*={3,}$")
_NOTE = re.compile(r"Комментарий к (?![а-яё])")
_HEADER = 150  # paragraphs


def story(text: Iterable[Paragraph]) -> Iterator[Paragraph]:
    """A header runs to the first chapter and a comment to the next one; any other labelled note, to a blank line."""
    rest = iter(text)
    head = list(islice(rest, _HEADER))
    first_chapter = next((at for at, paragraph in enumerate(head) if _CHAPTER.match(paragraph.text)), 0)
    if sum(bool(LABEL.match(paragraph.text)) for paragraph in head[:first_chapter]) > 1:
        head = head[first_chapter:]
    in_comment = in_note = has_chapters = False
    for paragraph in chain(head, rest):
        if paragraph.text[0] == "=" and _CHAPTER.match(paragraph.text):
            in_comment, in_note, has_chapters = False, False, True
        elif (note := _NOTE.match(paragraph.text)) or LABEL.match(paragraph.text):
            in_comment, in_note = in_comment or bool(note and has_chapters), True
            yield scene_break()
        elif in_note and (paragraph.gap or paragraph.text.startswith("*")):
            in_note = False
        if not in_comment and not in_note:
            yield paragraph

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
_COMMENT = re.compile(r"Комментарий к(?: (?![а-яё])|$)")
_HEADER = 150  # paragraphs


def story(paragraphs: Iterable[Paragraph]) -> Iterator[Paragraph]:
    """A header runs to the first chapter and a comment to the next one; any other labelled note, to a blank line."""
    rest = iter(paragraphs)
    head = list(islice(rest, _HEADER))
    first_chapter = next((at for at, paragraph in enumerate(head) if _CHAPTER.match(paragraph.text)), 0)
    has_header = sum(bool(LABEL.match(paragraph.text)) for paragraph in head[: first_chapter or None]) > 1
    in_comment = in_note = False
    title, chapter_has_text = None, has_header
    for paragraph in chain(head[first_chapter if has_header else 0 :], rest):
        text = paragraph.text
        if text[0] == "=" and _CHAPTER.match(text):
            in_comment, in_note, title, chapter_has_text = False, False, text.strip("= "), False
            yield paragraph
            continue
        is_comment = text[0] == "К" and (_COMMENT.match(text) or (title and text.startswith(f"Комментарий к {title}")))
        if is_comment or LABEL.match(text):
            # One that opens its chapter can't run to the next, or nothing would be left.
            in_comment, in_note = in_comment or bool(is_comment and chapter_has_text), True
            yield scene_break()
        elif in_note and (paragraph.gap or text.startswith("*")):
            in_note = False
        if not in_comment and not in_note:
            chapter_has_text = has_header or title is not None
            yield paragraph

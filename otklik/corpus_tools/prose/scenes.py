"""Which speeches answer each other: where a conversation ends, and where one speaker merely goes on."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

from otklik.corpus_tools.dialogue import Dialogue, Turn, dialogue_of
from otklik.corpus_tools.prose.paragraphs import Paragraph
from otklik.corpus_tools.prose.speakers import NOBODY, Cast, Subject, alternate, is_formal, own_gender, same_person
from otklik.corpus_tools.prose.speech import Speech, find_speeches

LONGEST_ASIDE = 600  # characters of narration that one conversation can span

_SCENE_BREAK = re.compile(r"[\W_]*$|[=*#]{2}|[IVXLC\d]+\.?$|(?i:глава|часть|книга|пролог|эпилог)\b.{0,80}$")
_ADDS = re.compile(r"(?:продолжа|продолжи|добави|прибави)ла? она?\b")
_GOES_ON = re.compile(r"продолж|бавил|заключи|повтор|помолча|пауз|\b(?:опять|снова|вновь)\b")
_ANSWERS = re.compile(r"\b(?:отве[чт]|возра[зж]|переби|отозва|подхвати|согласи|откликну|переспроси)")
_YES_OR_NO = re.compile(r"(?:Да|Нет|Ага|Угу|Конечно|Разумеется|Не знаю|Ничего)[,.!…]|Потому")
_SILENCE = re.compile(r"(?<!по)(?<!за)молч(?:ал|а\b|ани)|не отве[чт]|[Мм]олчание|ни слова")
_HE_OR_SHE = re.compile(r"\bона?\b")


class Link(Enum):
    REPLY = 1
    SAME_SPEAKER = 2
    NONE = 3  # another conversation, or no way to tell


@dataclass(slots=True)
class _Said:
    turn: Turn
    remark: str
    by: Subject  # as its own remark has it
    narration: str  # since the speech before
    link: Link = Link.NONE  # to the speech before


def dialogues(text: Iterable[Paragraph], parting_gap: int | None = None) -> Iterator[Dialogue]:
    """With `parting_gap`, so many blank lines end a conversation."""
    cast = Cast()
    for scene in _scenes(text, parting_gap, cast):
        if len(scene) < 2:
            continue
        exchanges = _exchanges(scene, cast)
        if len(exchanges) > 1:  # who speaks on either side of the narration is the best guide across it
            for conversation in _runs(scene):
                alternate([run[0] for run in conversation])
        for before, after in pairwise(exchanges):
            after[0].link = _link_across_narration(before, after, cast)
        yield from _conversations(scene)


def _scenes(text: Iterable[Paragraph], parting_gap: int | None, cast: Cast) -> Iterator[list[_Said]]:
    """Speeches with no more than one short paragraph of narration between neighbours."""
    scene: list[_Said] = []
    last: Speech | None = None
    aside, parted = "", False
    for paragraph in text:
        speeches = find_speeches(paragraph.text)
        if not speeches or _is_quotation(speeches[0], last):
            parted = parted or bool(aside or _SCENE_BREAK.match(paragraph.text))
            aside = paragraph.text
            cast.learn(aside)
            continue
        parted = parted or (parting_gap is not None and paragraph.gap >= parting_gap)
        for speech in speeches:
            if scene and (parted or len(aside) + len(speech.before) > LONGEST_ASIDE):
                yield scene
                scene = []
            by = cast.subject(speech.remark) if speech.remark else NOBODY
            narration = speech.before or aside or (last.after if last and scene else "")
            scene.append(
                _Said(Turn(speech.text, by.name, paragraph.line, by.gender), speech.remark[:60], by, narration)
            )
            last, aside, parted = speech, "", False
    yield scene


def _is_quotation(speech: Speech, last: Speech | None) -> bool:
    """Where speech opens with dashes, a paragraph in quotation marks is a thought, a letter or a title."""
    if not speech.quoted or speech.remark:
        return False
    return not ((last is None or last.quoted) and speech.text.endswith(tuple(".!?…")))


def _exchanges(scene: list[_Said], cast: Cast) -> list[list[_Said]]:
    """Runs of speeches that no narration interrupts."""
    exchanges: list[list[_Said]] = []
    for said in scene:
        if said.narration or not exchanges:
            _name_from_narration(said, cast)
            exchanges.append([said])
        else:
            said.link = _link_of_neighbours(exchanges[-1][-1], said)
            exchanges[-1].append(said)
    return exchanges


def _name_from_narration(said: _Said, cast: Cast) -> None:
    """«Нина спросила:» names the next speaker, and «сказала она» points back to the last woman who acted."""
    if not said.by.name and (said.by.gender or said.narration.endswith(":")):
        actor = cast.last_actor(said.narration, said.by.gender)
        if actor.name and not _is_among(actor.name, cast.addressed(said.turn.text)):
            said.turn.speaker, said.turn.gender = actor.name, said.by.gender or actor.gender


def _link_of_neighbours(last: _Said, said: _Said) -> Link:
    if last.by.name and said.by.name:
        return Link.SAME_SPEAKER if last.by.name == said.by.name else Link.REPLY
    if said.by.gender and said.by.gender == last.by.gender and _HE_OR_SHE.search(said.remark):
        if _ADDS.match(said.remark):
            return Link.SAME_SPEAKER
        # An author seldom calls two people «он» in a row.
        if _GOES_ON.search(said.remark) or (not last.by.name and _HE_OR_SHE.search(last.remark)):
            return Link.NONE
    return Link.REPLY


def _link_across_narration(before: list[_Said], after: list[_Said], cast: Cast) -> Link:
    """After narration it is often the same person again, so a reply needs a reason. The surest come first."""
    last, said = before[-1], after[0]
    if last.by.name and said.by.name:
        return Link.SAME_SPEAKER if same_person(last.by.name, said.by.name) else Link.REPLY
    if _ANSWERS.search(said.remark) or _genders_differ(last.turn, said.turn):
        return Link.REPLY
    heard_last, hears_now = _listeners(last, before[-2:-1], cast), _listeners(said, after[1:2], cast)
    if _is_among(last.turn.speaker, hears_now):
        return Link.REPLY
    if not said.by.name and _GOES_ON.search(said.remark):
        return Link.NONE
    if _is_among(said.turn.speaker, heard_last):
        return Link.REPLY
    if any(_is_among(name, hears_now) for name in heard_last):
        return Link.NONE
    if last.turn.speaker and said.turn.speaker:
        return Link.NONE if same_person(last.turn.speaker, said.turn.speaker) else Link.REPLY
    changes_address = {is_formal(last.turn.text), is_formal(said.turn.text)} == {True, False}
    return Link.REPLY if changes_address or _answers_a_question(last, said) else Link.NONE


def _answers_a_question(last: _Said, said: _Said) -> bool:
    if not last.turn.text.endswith("?"):
        return False
    unanswered = said.turn.text.endswith("?") or _SILENCE.search(said.narration)
    return bool(_YES_OR_NO.match(said.turn.text)) or not (unanswered or said.remark)


def _genders_differ(first: Turn, second: Turn) -> bool:
    gender = first.gender or own_gender(first.text)
    return gender is not None and (second.gender or own_gender(second.text)) not in (None, gender)


def _listeners(said: _Said, neighbours: list[_Said], cast: Cast) -> list[str]:
    """Those whom a speech calls by name, and the other side of its exchange."""
    others = [name for each in neighbours if (name := each.turn.speaker) and name != said.turn.speaker]
    return others + cast.addressed(said.turn.text)


def _is_among(name: str | None, names: list[str]) -> bool:
    return name is not None and any(same_person(name, each) for each in names)


def _runs(scene: list[_Said]) -> list[list[list[Turn]]]:
    """Conversations, each as runs of one speaker's speeches."""
    conversations: list[list[list[Turn]]] = []
    for said in scene:
        if said.link is Link.NONE:
            conversations.append([[said.turn]])
        elif said.link is Link.REPLY:
            conversations[-1].append([said.turn])
        else:
            run = conversations[-1][-1]
            for turn, other in ((run[0], said.turn), (said.turn, run[0])):
                turn.speaker, turn.gender = turn.speaker or other.speaker, turn.gender or other.gender
            run.append(said.turn)
    return conversations


def _conversations(scene: list[_Said]) -> Iterator[Dialogue]:
    for conversation in _runs(scene):
        for dialogue in dialogue_of(conversation):
            alternate(dialogue)
            yield dialogue

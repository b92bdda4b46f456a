"""SRT and ASS/SSA subtitles."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

import pysubs2

from otklik.corpus_tools.dialogue import Dialogue, Turn, gather
from otklik.corpus_tools.paragraphs import DASHES
from otklik.errors import BadFile
from otklik.files import read_text
from otklik.text import clean

SUFFIXES = (".srt", ".ass", ".ssa")

LONGEST_PAUSE_MS = 5000  # a longer silence ends a conversation

_WHOLE_SECONDS = re.compile(r"^(\d+:\d\d:\d\d) *--> *(\d+:\d\d:\d\d) *$", re.MULTILINE)
_BARE_ASS = re.compile(r"(?is)(?!.*^\[V4\+? Styles).*^\[Events]", re.MULTILINE)  # pysubs2 knows ASS by its styles
_TYPESETTING = re.compile(r"\\(?:pos\(|move\(|p[1-9]|[kK][fo]?\d)")
_UNSPOKEN_STYLE = re.compile(
    r"(?i:(?<!de)sign|title|song|karaoke|note|credit|opening|ending|надпис|назван|песн|караоке|титр)"
    r"|^(?:OP|ED|Op|Ed|op|ed|Оп|Энд|ОП|ЭНД)(?![a-zа-я])"
)
_CAPTION = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|<[^<>]*>|`")
_NOT_SPEECH = re.compile(r"[♪♫]|https?://|www\.|^(?:субтитры|перевод|переводчик|редактура|тайминг)\b.{0,20}:", re.I)
_LABEL = re.compile(r"([А-ЯЁ][А-ЯЁ -]{1,30}): (?=.)")  # «ДЖОН: Стой!»
_HANGING_WORD = re.compile(r" (?:[вскуои]|на|из|от|до|по|за|для|про|без|со|ко)$")
_SECOND_VOICE = re.compile(rf"(?:\n|(?<=[.!?…]) ) *[{DASHES}]+ *")


@dataclass(slots=True)
class _Utterance:
    turn: Turn
    start: int
    end: int
    dashed: bool  # the subtitler marked it as a new voice


def read(stream: IO[bytes]) -> Iterator[Dialogue]:
    text = _WHOLE_SECONDS.sub(r"\1,000 --> \2,000", read_text(stream))
    try:
        with warnings.catch_warnings(action="ignore"):
            cues = pysubs2.SSAFile.from_string(text.lstrip(), "ass" if _BARE_ASS.match(text) else None)
    except pysubs2.FormatAutodetectionError:
        raise BadFile("no SRT or ASS cues in it") from None
    except (pysubs2.Pysubs2Error, ValueError, IndexError, KeyError) as error:
        raise BadFile(f"broken subtitles: {error}") from None
    return gather(_turns(_utterances(cues)))


def _is_spoken(cue: pysubs2.SSAEvent) -> bool:
    return not (cue.is_comment or _TYPESETTING.search(cue.text) or _UNSPOKEN_STYLE.search(cue.style))


def _utterances(cues: pysubs2.SSAFile) -> Iterator[_Utterance]:
    previous = None
    for number, cue in sorted(enumerate(cues, 1), key=lambda numbered: numbered[1].start):
        if not _is_spoken(cue) or previous == (cue.start, cue.plaintext):  # layered copies draw one line
            continue
        previous = cue.start, cue.plaintext
        text = _CAPTION.sub("", cue.plaintext).strip()
        if _NOT_SPEECH.search(text):
            continue
        first, *others = _SECOND_VOICE.split(text.lstrip(DASHES))
        if others and text[0] not in DASHES and not first.rstrip().endswith(tuple(".!?…")):
            first, others = text, []  # a dash inside a sentence that wrapped there
        for index, voice in enumerate(map(clean, (first, *others))):
            if any(map(str.isalnum, voice)):
                turn = Turn(voice, None if others else clean(cue.name) or None, number)
                if label := _LABEL.match(voice):
                    turn = Turn(voice[label.end() :], label[1].strip().title(), number)
                yield _Utterance(turn, cue.start, cue.end, index > 0 or text[0] in DASHES)


def _turns(utterances: Iterable[_Utterance]) -> Iterator[Turn | None]:
    sentence: list[_Utterance] = []
    for utterance in utterances:
        paused = bool(sentence) and utterance.start - sentence[-1].end > LONGEST_PAUSE_MS
        if sentence and (paused or not _continues(sentence[-1].turn, utterance)):
            yield _joined(sentence)
            sentence = []
        if paused:
            yield None
        sentence.append(utterance)
    if sentence:
        yield _joined(sentence)


def _continues(previous: Turn, utterance: _Utterance) -> bool:
    if utterance.dashed or previous.speaker != utterance.turn.speaker:
        return False
    if _HANGING_WORD.search(previous.text):
        return True
    lower_case = utterance.turn.text.lstrip(".… ")[:1].islower()
    return previous.text.endswith((",", ":", ";", *DASHES)) or (lower_case and not previous.text.endswith(("?", "!")))


def _joined(sentence: list[_Utterance]) -> Turn:
    first = sentence[0].turn
    text = re.sub(r"(?:\.\.\.|…) (?:\.\.\.|…) ?", " ", " ".join(utterance.turn.text for utterance in sentence))
    return Turn(clean(text), first.speaker, first.line)

"""The subtitles that pysubs2 reads well: ASS/SSA, MicroDVD, MPL2 and TMP."""

import re
import warnings
from collections.abc import Iterator
from typing import IO

import pysubs2

from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.corpus_tools.subtitles import turns
from otklik.corpus_tools.subtitles.cues import Cue
from otklik.errors import BadFile
from otklik.files import read_text
from otklik.text import clean

SUFFIXES = (".ass", ".ssa", ".sub", ".txt")

FRAMES_A_SECOND = 25  # for MicroDVD that doesn't say; only pauses depend on it

_FORMATS = {
    "ass": re.compile(r"^\[Events]", re.MULTILINE | re.IGNORECASE),
    "microdvd": re.compile(r"\A\s*\{-?\d+}\{-?\d*}"),
    "mpl2": re.compile(r"\A\s*\[-?\d+]\[-?\d+]"),
    "tmp": re.compile(r"\A\s*-?\d\d?:\d\d:\d\d:\D"),
}
_STANDARD_STYLES = re.compile(r"Name, ?Fontname, ?Fontsize, ?PrimaryColour, ?SecondaryColour, ?OutlineColour")
_STYLE = re.compile(r"^Style:.*", re.MULTILINE)
_TYPESETTING = re.compile(r"\\(?:pos\(|move\(|p[1-9]|[kK][fo]?\d)")
_UNSPOKEN_STYLE = re.compile(
    r"(?i:(?<!de)sign|title|song|karaoke|note|credit|opening|ending|надпис|назван|песн|караоке|титр)"
    r"|^(?:OP|ED|Op|Ed|op|ed|Оп|Энд|ОП|ЭНД)(?![a-zа-я])"
)


def recognises(head: str) -> bool:
    return head.lstrip().startswith("[Script Info]") or any(pattern.search(head) for pattern in _FORMATS.values())


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    text = read_text(stream)
    if not (name := next((name for name, pattern in _FORMATS.items() if pattern.search(text)), None)):
        raise BadFile("no subtitle cues in it")
    try:
        with warnings.catch_warnings(action="ignore"):
            # pysubs2 reads styles by position, whatever the file's Format line says; only their italics matter here.
            text = text if _STANDARD_STYLES.search(text) else _STYLE.sub("", text)
            file = pysubs2.SSAFile.from_string(text, format_=name, fps=FRAMES_A_SECOND)
    except (pysubs2.Pysubs2Error, ValueError, IndexError, KeyError) as error:
        raise BadFile(f"broken subtitles: {error}") from None
    return turns.dialogues(_cues(file))


def _cues(file: pysubs2.SSAFile) -> Iterator[Cue]:
    for number, event in enumerate(file, 1):
        if not (event.is_comment or _TYPESETTING.search(event.text) or _UNSPOKEN_STYLE.search(event.style)):
            italic = event.text.startswith(r"{\i1") or (event.style in file.styles and file.styles[event.style].italic)
            text = event.text.replace(r"\h", " ").replace(r"\N", "\n").replace(r"\n", "\n")
            yield Cue(text, event.start, event.end, number, clean(event.name) or None, italic)

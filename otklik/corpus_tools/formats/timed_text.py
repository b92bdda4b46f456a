"""Subtitles made of a timing line and the text below it: SRT, WebVTT, SBV and SubViewer."""

import re
from collections.abc import Iterator
from typing import IO

from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.corpus_tools.subtitles import turns
from otklik.corpus_tools.subtitles.cues import TIMING, Cue, milliseconds
from otklik.errors import BadFile
from otklik.files import read_text
from otklik.text import clean

SUFFIXES = (".srt", ".vtt", ".sbv", ".sub", ".txt")

_CHEVRONS = re.compile(r"^(?:>|&gt;){2,3} ?", re.MULTILINE)  # how YouTube marks a new voice
_VOICE = re.compile(r"<v(?:\.[\w.-]*)? ([^<>]*)>")


def recognises(head: str) -> bool:
    return any(map(TIMING.match, head.splitlines()[:30]))


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    return turns.dialogues(cues(stream))


def cues(stream: IO[bytes]) -> Iterator[Cue]:
    text = read_text(stream)
    lines, is_vtt = text.split("\n"), text.lstrip().startswith("WEBVTT")
    timings = [(at, found) for at, line in enumerate(lines) if (found := TIMING.match(line))]
    if not timings and not is_vtt:
        raise BadFile("no subtitle cues in it")
    ends = [*(at for at, _ in timings[1:]), len(lines)]
    for number, ((at, timing), end) in enumerate(zip(timings, ends, strict=False), 1):
        start, stop = milliseconds(*timing.group(1, 2, 3, 4)), milliseconds(*timing.group(5, 6, 7, 8))
        body = _body(lines[at + 1 : end], is_vtt, is_last=end == len(lines))
        unvoiced, *voices = _VOICE.split(body)
        for speaker, said in [("", unvoiced), *zip(voices[::2], voices[1::2], strict=True)]:
            yield Cue(said, start, stop, number, clean(speaker) or None, said.lstrip().startswith("<i>"))


def _body(lines: list[str], is_vtt: bool, is_last: bool) -> str:
    """Without the next cue's number. In WebVTT a blank line ends the text; in real SRT files it can fall inside it."""
    if is_vtt and "" in lines:
        lines = lines[: lines.index("")]
    elif lines and not is_last and lines[-1].strip().isdigit():
        lines = lines[:-1]
    return _CHEVRONS.sub("- ", "\n".join(lines).replace("[br]", "\n"))

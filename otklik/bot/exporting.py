"""The records of `otklik export`. With no bases named, every mined one and not the starter."""

from collections.abc import Collection, Iterator

from sqlalchemy import Engine

from otklik.bot.bans import Bans
from otklik.bot.persona import fill
from otklik.bot.situations import STARTER, Situation, situations
from otklik.corpus_tools import reading
from otklik.corpus_tools.dialogue import Turn
from otklik.settings import Persona

Record = dict[str, object]


def exported_dialogues(engine: Engine, bases: Collection[str] | None, persona: Persona) -> Iterator[Record]:
    starter, mined = _chosen(engine, bases)
    for situation in starter:
        for *asked, reply in situation.dialogues(persona):
            turns: list[Record] = [{"text": text, "speaker": None} for text in asked]
            turns.append({"text": reply, "speaker": persona.name})
            yield {"source": situation.source, "base": STARTER, "turns": turns}
    for source in mined:
        for dialogue in reading.dialogues(engine, source):
            turns = list(map(_exported_turn, dialogue))
            yield {"source": source.name, "base": source.base, "line": dialogue[0].line, "turns": turns}


def exported_replies(engine: Engine, bases: Collection[str] | None, persona: Persona) -> Iterator[Record]:
    (starter, mined), bans = _chosen(engine, bases), Bans(engine)
    for situation in starter:
        for text in (fill(reply, persona, "…") for reply in situation.replies):
            if not bans.forbid(text):
                yield {"text": text, "prompt": situation.prompts[0], "source": situation.source, "base": STARTER}
    for source in mined:
        for pair in reading.sayable_pairs(engine, [(source.start, source.stop)]):
            if not bans.forbid(pair.text):
                place = {"speaker": pair.speaker, "source": pair.source, "line": pair.line, "base": source.base}
                yield {"text": pair.text, "id": f"mined:{pair.id}", "prompt": pair.prompt, **place}


def _exported_turn(turn: Turn) -> Record:
    extras = {"gender": turn.gender, "sender": turn.sender, "personal": turn.personal}
    return {"text": turn.text, "speaker": turn.speaker} | {key: value for key, value in extras.items() if value}


def _chosen(engine: Engine, bases: Collection[str] | None) -> tuple[list[Situation], list[reading.Source]]:
    reading.check_bases(engine, bases or (), also=[STARTER])
    return situations() if STARTER in (bases or ()) else [], reading.list_sources(engine, bases)

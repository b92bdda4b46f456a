"""Replies that the owner has forbidden. A ban is on the words, so it outlives the source and any mining of it again."""

import hashlib
import re

from sqlalchemy import Engine, delete, insert, select

from otklik.corpus_tools.reading import pairs_by_id
from otklik.database import take_ids, writing
from otklik.errors import OtklikError
from otklik.ranker.features import exact_key
from otklik.schema import bans
from otklik.text import clean

_WRITTEN_ID = re.compile(r"(?:starter|guard|fallback):[0-9a-f]{8}")
_MINED_ID = re.compile(r"mined:([0-9]{1,18})")


class Bans:
    def __init__(self, engine: Engine) -> None:
        with engine.connect() as connection:
            self.texts: dict[str, str] = dict(connection.execute(select(bans).order_by(bans.c.key)).all())

    def forbid(self, *texts: str, id: str = "") -> bool:
        return bool(self.texts) and (id in self.texts or any(ban_key(text) in self.texts for text in texts))


def ban_key(text: str) -> str:
    """A digest, because Postgres can't index a long text."""
    return text if _WRITTEN_ID.fullmatch(text) else hashlib.sha256(exact_key(text).encode()).hexdigest()[:32]


def ban(engine: Engine, reply: str, undo: bool = False) -> str:
    """By its text or its id. Returns the text."""
    if mined := _MINED_ID.fullmatch(text := clean(reply)):
        if not (pair := pairs_by_id(engine, [int(mined[1])]).get(int(mined[1]))):
            raise OtklikError(f"no line that the bot may say has the id {text}")
        text = pair.text
    if not exact_key(text):
        raise OtklikError("there is nothing to ban in an empty reply")
    with writing(engine) as connection:
        was_banned = connection.execute(delete(bans).filter_by(key=ban_key(text))).rowcount
        if undo and not was_banned:
            raise OtklikError(f"«{text}» isn't banned; `otklik ban --list` shows what is")
        if not undo:
            connection.execute(insert(bans).values(key=ban_key(text), text=text))
        take_ids(connection, "bannings")
    return text

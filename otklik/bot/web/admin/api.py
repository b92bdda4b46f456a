"""What the owner's page asks of the server. Only these calls, behind the secret, ever turn text into an answer."""

import asyncio
import io
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Annotated, ParamSpec, TypeVar

from aiohttp import web
from msgspec import Meta, Struct

from otklik.bot import bans, inbox
from otklik.bot.bot import Bot
from otklik.bot.faq import teaching
from otklik.bot.faq.entries import Entry, entry
from otklik.bot.faq.files import read_faq, write_faq
from otklik.bot.faq.merging import Notice
from otklik.bot.faq.review import review
from otklik.bot.faq.taught import Taught
from otklik.bot.faq.topics import in_force
from otklik.bot.inbox import Day, Exchange
from otklik.bot.messages import Explanation
from otklik.bot.situations import situations
from otklik.bot.web.api import Done
from otklik.bot.web.wire import Refusal
from otklik.corpus_tools.reading import Source, list_sources
from otklik.errors import OtklikError
from otklik.text import clean

P = ParamSpec("P")
T = TypeVar("T")

GROUPS_SHOWN = 200
EXCHANGES_SHOWN = 500
DAYS = 30


class Waiting(Struct):
    missed: inbox.Missed
    likely: list[int]  # the ids of topics that it may belong to


class Inbox(Struct):
    groups: int
    shown: list[Waiting]


class Dismissal(Struct):
    ids: list[Annotated[int, Meta(ge=0, le=1 << 62)]]


class ShownTopic(Struct):
    id: int
    questions: list[str]
    answer: str
    file: str
    edited: bool
    lost_edit: str


class Teaching(Dismissal):
    """`ids` are the inbox's messages that it answers."""

    questions: list[str]
    answer: str
    existing: bool = False  # the answer is that of a topic, which must still have it


class Edit(Struct):
    seen_answer: str
    seen_questions: list[str]
    questions: list[str] = []
    answer: str = ""
    delete: bool = False


class Upload(Struct):
    name: Annotated[str, Meta(min_length=1, max_length=255)]
    content: bytes
    fill_down: bool = False
    only: bool = False


class Outcome(Struct):
    topics: int
    notices: list[Notice]
    notes: list[str] = []


class Question(Struct):
    text: str
    history: list[str] = []


class Ban(Struct):
    replies: list[str]  # texts or ids
    undo: bool = False


class Bases(Struct):
    starter: int
    sources: list[Source]
    banned: list[str]


class Zone(Struct):
    minutes_east: Annotated[int, Meta(ge=-1440, le=1440)]


class AdminApi:
    def __init__(self, bot: Bot) -> None:
        self._bot, self._engine, self._days = bot, bot.engine, bot.home.settings.history.days

    async def inbox(self) -> Inbox:
        def waiting() -> Inbox:
            groups, taught = inbox.unanswered(self._engine, self._days), Taught.of(self._bot.home, self._engine)
            likely = (
                [match.topic.id for match in taught.matches(each.messages[0])] if taught else [] for each in groups
            )
            return Inbox(len(groups), list(map(Waiting, groups[:GROUPS_SHOWN], likely)))

        return await self._aside(waiting)

    async def dismiss(self, body: Dismissal) -> Done:
        await self._aside(inbox.dismiss, self._engine, body.ids)
        return Done()

    async def topics(self) -> list[ShownTopic]:
        found = await self._aside(in_force, self._engine)
        return [
            ShownTopic(each.id, each.questions, each.answer, each.file, each.edited, each.lost_edit) for each in found
        ]

    async def teach(self, body: Teaching) -> Outcome:
        def change() -> Outcome:
            teaching.teach_one(self._engine, taught := entry("", body.questions, body.answer), body.existing)
            inbox.dismiss(self._engine, body.ids)
            return self._reviewed([taught])

        return await self._aside(change)

    async def edit(self, body: Edit) -> Outcome:
        def change() -> Outcome:
            now = None if body.delete else entry("", body.questions, body.answer)
            teaching.edit_topic(self._engine, body.seen_answer, body.seen_questions, now)
            return self._reviewed([now] if now else [])

        return await self._aside(change)

    async def upload(self, body: Upload) -> Outcome:
        def change() -> Outcome:
            name, notes = clean(PureWindowsPath(body.name).name) or "faq", list[str]()
            entries = read_faq(name, io.BytesIO(body.content), body.fill_down, notes.append)
            notices = teaching.teach_file(self._engine, name, entries, body.only)
            outcome = self._reviewed(entries)
            return Outcome(outcome.topics, notices + outcome.notices, notes)

        return await self._aside(change)

    async def download(self) -> web.Response:
        return web.Response(
            body=write_faq(await self._aside(in_force, self._engine)), content_type="text/csv", charset="utf-8"
        )

    async def conversations(self) -> list[Exchange]:
        return await self._aside(inbox.recent, self._engine, self._days, EXCHANGES_SHOWN)

    async def why(self, body: Question) -> Explanation:
        """Also the test chat, which therefore leaves no trace in the history or the chart."""
        return await self._aside(self._bot.why, body.text, history=body.history)

    async def ban(self, body: Ban) -> Done:
        for reply in body.replies:
            await self._aside(bans.ban, self._engine, reply, body.undo)
        return Done()

    async def bases(self) -> Bases:
        banned = await self._aside(bans.Bans, self._engine)
        return Bases(len(situations()), await self._aside(list_sources, self._engine), sorted(banned.texts.values()))

    async def days(self, body: Zone) -> list[Day]:
        return await self._aside(inbox.by_day, self._engine, DAYS, body.minutes_east)

    def _reviewed(self, entries: list[Entry]) -> Outcome:
        return Outcome(*review(self._bot.home, self._engine, entries))

    async def _aside(self, work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """In a thread, after the last of the history is written."""
        try:
            await asyncio.to_thread(self._bot.history.flush)
            return await asyncio.to_thread(work, *arguments, **options)
        except OtklikError as error:
            raise Refusal(409 if isinstance(error, teaching.Conflict) else 400, str(error)) from None

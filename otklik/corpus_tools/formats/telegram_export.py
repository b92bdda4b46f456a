"""Telegram Desktop's `result.json`, streamed."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

import ijson
import msgspec

from otklik.corpus_tools import chat_threads
from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.errors import BadFile
from otklik.files import open_text
from otklik.text import clean

SUFFIXES = (".json",)

NEVER_MINED = frozenset({"verification_codes", "saved_messages", "777000"})  # the id is Telegram's, with login codes
_CHAT_PLACES = ("", "chats.list.item", "left_chats.list.item")
_FIELDS = {
    f"{place}.{field}".lstrip("."): field for place in _CHAT_PLACES for field in ("name", "type", "id", "messages")
}
_LONGEST_PATH = 300  # characters in the path to a value, which bounds the nesting

Event = tuple[str, str, Any]


class _Utf8:
    def __init__(self, stream: IO[bytes]) -> None:
        self._text = open_text(stream)

    def read(self, size: int) -> bytes:
        return self._text.read(size).replace("\ufeff", "").encode()


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    try:
        text = _Utf8(stream)
        chats = _list_chats(ijson.parse(text, buf_size=2048))
        number = _choose(chats, options.chat)
        stream.seek(0)
        again = _Utf8(stream)
        messages = ijson.items(_events_of(ijson.parse(again, use_float=True), number), chats[number]["place"] + ".item")
        yield from chat_threads.dialogues(messages, is_personal=chats[number].get("type") == "personal_chat")
    except (ijson.JSONError, UnicodeError) as error:
        raise BadFile(f"broken JSON: {str(error).splitlines()[0][:100]}") from None
    except msgspec.ValidationError as error:
        raise BadFile(f"a message is not as Telegram exports it: {error}") from None


def _list_chats(events: Iterable[Event]) -> dict[int, dict[str, str]]:
    """Those that have messages, by the order in which they open."""
    chats: list[dict[str, str]] = []
    for path, event, value in events:
        if len(path) > _LONGEST_PATH:
            raise BadFile("JSON nested too deep to be a Telegram export")
        if event == "start_map" and path in _CHAT_PLACES:
            chats.append({})
        elif (field := _FIELDS.get(path)) and chats:
            chat = chats[-1] if "." in path else chats[0]
            chat |= {"place": path} if field == "messages" else {field: clean(str(value or ""))}
    return {number: chat for number, chat in enumerate(chats) if "place" in chat}


def _choose(chats: dict[int, dict[str, str]], wanted: str | None) -> int:
    if not chats:
        raise BadFile("JSON that is not a Telegram export: it has no `messages`")
    allowed = {
        number: chat for number, chat in chats.items() if NEVER_MINED.isdisjoint((chat.get("type"), chat.get("id")))
    }
    if not allowed:
        raise BadFile("saved messages and verification codes are never mined")
    name = clean(wanted or "").casefold()
    chosen = [
        number
        for number, chat in allowed.items()
        if not name or name in (chat.get("name", "").casefold(), chat.get("id"))
    ]
    if len(chosen) == 1:
        return chosen[0]
    listed = ", ".join(
        f"«{allowed[n].get('name', '')}» ({allowed[n].get('id')})" for n in (chosen or list(allowed))[:50]
    )
    raise BadFile(
        f"{'it holds several chats' if chosen else f'it has no chat «{wanted}»'}; give --chat a name or an id: {listed}"
    )


def _events_of(events: Iterable[Event], chat: int) -> Iterator[Event]:
    number = -1
    for event in events:
        number += event[1] == "start_map" and event[0] in _CHAT_PLACES
        if number == chat:
            yield event

"""The terminal channel: a conversation at a prompt, or one reply for each line of a pipe."""

import sys
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from otklik.bot.bot import Bot


def talk(bot: Bot, chat: str, as_json: bool, character: str | None = None) -> None:
    interactive = sys.stdin.isatty() and sys.stdout.isatty()
    name = bot.speaker(character).persona.name
    if interactive:
        print(f"{name} на связи. Чтобы выйти, нажмите Ctrl-C.")
    for line in _typed_lines() if interactive else sys.stdin:
        reply = bot.reply(line, chat, character=character)
        if as_json:
            print(msgspec.json.encode(reply).decode(), flush=True)
        else:
            print(f"{name}: {reply.text}" if interactive else reply.text, flush=True)


def _typed_lines() -> Iterator[str]:
    with suppress(ImportError):  # Windows edits lines without it
        import readline  # noqa: F401
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if line := input("Вы: ").strip():
                yield line
    print()

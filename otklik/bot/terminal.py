"""The terminal channel: a conversation at a prompt, or one reply for each line of a pipe."""

import sys
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from otklik.bot.bot import Bot


def talk(bot: Bot, chat: str, as_json: bool) -> None:
    interactive = sys.stdin.isatty() and sys.stdout.isatty()
    if interactive:
        print(f"{bot.persona.name} на связи. Чтобы выйти, нажмите Ctrl-C.")
    for line in _typed_lines() if interactive else sys.stdin:
        reply = bot.reply(line, chat)
        if as_json:
            print(msgspec.json.encode(reply).decode(), flush=True)
        else:
            print(f"{bot.persona.name}: {reply.text}" if interactive else reply.text, flush=True)


def _typed_lines() -> Iterator[str]:
    with suppress(ImportError):  # Windows edits lines without it
        import readline  # noqa: F401
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if line := input("Вы: ").strip():
                yield line
    print()

"""Otklik's own server with MiniLM and FAISS in place of its bot: `python -m benchmarks.peer_server INDEX [batched]`."""

import sys
from pathlib import Path

from benchmarks.peers.systems import minilm
from otklik import Bot, Message, Reply
from otklik.bot import server


def main() -> None:
    folder, batched = Path(sys.argv[1]), "batched" in sys.argv[2:]
    peer = minilm.load(folder)

    def reply_many(messages: list[Message]) -> list[Reply]:
        texts = [message.text for message in messages]
        replies = peer.reply_many(texts) if batched else [peer.reply(text, "") for text in texts]
        return [Reply(text, "peer", 0, "peer") for text in replies]

    with Bot.open(folder / "home", bases=[]) as bot:
        bot.reply_many = reply_many
        server.run(bot, "127.0.0.1", 0)


if __name__ == "__main__":
    main()

"""Otklik's own server with MiniLM and FAISS in place of its bot: `python -m benchmarks.peer_server HOME [batched]`."""

import sys
from pathlib import Path

from benchmarks.replying import minilm_with_faiss
from otklik import Bot, Message, Reply
from otklik.bot import server


def main() -> None:
    home, batched = Path(sys.argv[1]), "batched" in sys.argv[2:]
    peer = minilm_with_faiss(home)

    def reply_many(messages: list[Message]) -> list[Reply]:
        texts = [message.text for message in messages]
        replies = peer(texts) if batched else [peer([text])[0] for text in texts]
        return [Reply(text, "peer", 0, "peer") for text in replies]

    with Bot.open(home, bases=[]) as bot:
        bot.reply_many = reply_many
        server.run(bot, "127.0.0.1", 0)


if __name__ == "__main__":
    main()

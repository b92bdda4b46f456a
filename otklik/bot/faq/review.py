"""Fitting the classifier after teaching, and what that shows about the new answers."""

from collections.abc import Iterable

from sqlalchemy import Engine

from otklik.bot.bans import Bans
from otklik.bot.faq.entries import Entry
from otklik.bot.faq.merging import Notice
from otklik.bot.faq.taught import Taught
from otklik.home import Home


def review(home: Home, engine: Engine, entries: Iterable[Entry]) -> tuple[int, list[Notice]]:
    """How many topics there now are, and the troubles of those that the entries taught."""
    if not (taught := Taught.of(home, engine)):
        return 0, []
    new, bans = {each.answer for each in entries}, Bans(engine)
    notices = [
        Notice("banned", (each.questions[0],))
        for each in taught.topics
        if each.answer in new and bans.forbid(each.answer)
    ]
    for topic, question, other in taught.too_alike(new):
        if topic.answer in new or other.answer in new:
            notices.append(Notice("alike", (question, other.questions[0])))
    return len(taught.topics), notices

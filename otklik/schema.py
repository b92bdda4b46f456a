"""The tables. A change here needs a migration in `otklik/migrations/versions` and a new `REVISION`."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

REVISION = "0003"

# SQLite makes a column its row id only if the type is spelt INTEGER, which has 64 bits there.
Id = BigInteger().with_variant(Integer, "sqlite")

_HAS_SENDER = text("sender IS NOT NULL")
_HAS_SPEAKER = text("speaker IS NOT NULL")

metadata = MetaData()

identity = Table(
    "identity",  # one row
    metadata,
    Column("uuid", Text, primary_key=True),  # stamps the index, so that it is never used with another database
    Column("secret", Text, nullable=False),  # signs sessions, so that every server on this database knows them
    Column("next_id", Id, nullable=False),  # for bases, sources and topics
    Column("next_turn_id", Id, nullable=False),
    Column("teachings", Id, nullable=False, server_default="0"),  # counts changes to `topics`, for running bots
    Column("bannings", Id, nullable=False, server_default="0"),
)

bases = Table(
    "bases",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False, unique=True),
    Column("swearing_allowed", Boolean, nullable=False, server_default=false()),
    Column("judged_by", Text, nullable=False, server_default=""),  # the rules that set its turns' `unfit` and `voice`
)

sources = Table(
    "sources",  # the content of a mined file; its turns have the ids from `start` up to, not including, `stop`
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("base_id", Id, ForeignKey("bases.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("start", Id, nullable=False),
    Column("stop", Id, nullable=False),
    Column("dialogues", Id, nullable=False),
    Column("pairs", Id, nullable=False),
    Column("sayable", Id, nullable=False),
    Column("characters", Id, nullable=False),
    UniqueConstraint("base_id", "digest"),
)

locations = Table(
    "locations",  # where a source was found; files with the same text share one, which goes when the last of them does
    metadata,
    Column("base_id", Id, ForeignKey("bases.id"), primary_key=True),
    Column("origin", Text, primary_key=True),  # a path or a URL
    Column("member", Text, primary_key=True),  # inside an archive; empty for a loose file
    Column("chat", Text, primary_key=True),  # inside an export of several; usually empty
    Column("name", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("source_id", Id, ForeignKey("sources.id"), nullable=False, index=True),
)

sketches = Table(
    "sketches",  # a sample of each source's pairs, for finding duplicates
    metadata,
    Column("hash", Id, primary_key=True),
    Column("source_id", Id, ForeignKey("sources.id"), primary_key=True, index=True),
)

turns = Table(
    "turns",  # a turn with a position above 0 answers the turn whose id is one less
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("source_id", Id, ForeignKey("sources.id"), nullable=False, index=True),
    Column("position", Integer, nullable=False),  # in its dialogue
    Column("line", Integer, nullable=False),  # in its file; or its paragraph, cue or message
    Column("speaker", Text),
    Column("gender", Text),
    Column("sender", Text),  # as in `exchanges`
    Column("text", Text, nullable=False),
    Column("unfit", Text),  # the rule that forbids saying it
    Column("voice", Integer, nullable=False, server_default="0"),  # see corpus_tools.voice
    Index("ix_turns_speaker", "speaker", sqlite_where=_HAS_SPEAKER, postgresql_where=_HAS_SPEAKER),
    Index("ix_turns_sender", "sender", sqlite_where=_HAS_SENDER, postgresql_where=_HAS_SENDER),
)

forgotten = Table(
    "forgotten",  # salted hashes of senders who had their mined lines erased
    metadata,
    Column("digest", Text, primary_key=True),
)

exchanges = Table(
    "exchanges",  # chat history: a user's message and the bot's reply
    metadata,
    Column("id", Id, primary_key=True),
    Column("chat", Text, nullable=False),
    Column("sender", Text, index=True),  # who wrote the message, where a chat has several people
    Column("time", Float, nullable=False, index=True),  # Unix seconds
    Column("message", Text, nullable=False),
    Column("reply", Text, nullable=False),
    Column("reply_id", Text, nullable=False),
    Column("kind", Text, nullable=False),  # the reply's; "reset" marks where a chat started afresh
    Column("rating", Integer),  # 1 or -1
    Column("handled", Boolean, nullable=False, server_default=false()),  # the owner has taken it out of the inbox
    Index("ix_exchanges_chat", "chat", "id"),
    sqlite_autoincrement=True,
)

topics = Table(
    "topics",  # taught answers; see bot.faq.topics.Topic
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("teaching", Id, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("origin", "place", "answer", "file_answer", "lost_edit")),
    *(Column(name, JSON, nullable=False) for name in ("questions", "file_questions")),
)

bans = Table(
    "bans",
    metadata,
    Column("key", Text, primary_key=True),
    Column("text", Text, nullable=False),
)

telegram_groups = Table(
    "telegram_groups",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("chance", Float, nullable=False),  # of joining in unasked, in per cent
)

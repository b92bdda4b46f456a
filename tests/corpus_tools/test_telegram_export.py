import json

import pytest

from otklik.corpus_tools import mining, reading, removal
from otklik.errors import BadFile
from tests.samples import export, message, read


def mined(content, chat=None):
    return [[turn.text for turn in dialogue] for dialogue in read(".json", json.dumps(content), chat)]


@pytest.mark.parametrize(
    ("messages", "dialogues"),
    [
        ([message(1, 1), message(2, 1), message(3, 2, ["м", {"type": "bold", "text": "3"}])], [["м1 м2", "м3"]]),
        ([message(1, 1), message(2, 2, minute=30), message(3, 1, minute=31)], [["м2", "м3"]]),
        ([message(1, 1), message(2, 2), message(3, 3, minute=50, reply_to_message_id=1)], [["м1", "м2"], ["м1", "м3"]]),
        ([message(1, 1), message(2, 2, reply_to_message_id=99)], []),
        ([message(1, 1), message(2, 2, reply_to_message_id=1, reply_to_peer_id="channel5")], []),
        ([message(1, 1), message(2, 2, forwarded_from=None), message(3, 3)], []),
        ([message(1, 1), message(2, 2, via_bot="@gif")], []),
        ([message(1, 1), message(2, 2, "", photo="x.jpg"), message(3, 3)], []),
        ([message(1, 1, from_id=1), message(2, 2, type="service"), message(3, 3) | {"from": None}], [["м1", "м3"]]),
        (
            [
                message(1, 1, type="service", action="topic_created"),
                message(2, 1, reply_to_message_id=1),
                message(3, 2),
                message(4, 3, reply_to_message_id=1),
            ],
            [["м2", "м4"]],
        ),
    ],
)
def test_replies_follow_links_topics_and_pauses(messages, dialogues):
    assert mined(export(*messages)) == dialogues


def account(*chats):
    return {
        "personal_information": {"phone_number": "1"},
        "chats": {"list": chats[:1]},
        "left_chats": {"list": chats[1:]},
    }


FIRST, SECOND = export(message(1, 1), message(2, 2)), export(message(3, 1), message(4, 2), name="Мама", id=2)
CODES = export(message(5, 1), message(6, 2), name="Коды", type="verification_codes", id=3)


def test_an_export_of_several_chats_needs_one_named():
    with pytest.raises(BadFile, match=r"several chats; give --chat .*«Дача» \(1\), «Мама» \(2\)$"):
        mined(account(FIRST, SECOND, CODES))
    assert mined(account(FIRST, SECOND), "мама") == mined(account(FIRST, SECOND), "2") == [["м3", "м4"]]
    assert mined(account(CODES, FIRST)) == [["м1", "м2"]]
    with pytest.raises(BadFile, match="no chat «Коды»"):
        mined(account(FIRST, CODES), "Коды")
    with pytest.raises(BadFile, match="never mined"):
        mined(CODES | {"type": "saved_messages"})


@pytest.fixture
def mine(engine, home, tmp_path):
    def sayable(content, chat=None):
        (file := tmp_path / "result.json").write_text(json.dumps(content))
        mining.mine(engine, [file], "main", home.scratch, chat=chat)
        return [(pair.prompt, pair.text) for pair in reading.sayable_pairs(engine, [(1, 100)])]

    return sayable


def test_two_chats_of_one_export_can_both_be_mined(mine):
    mine(account(FIRST, SECOND), "Дача")
    assert mine(account(FIRST, SECOND), "Мама") == [("м1", "м2"), ("м3", "м4")]


def test_a_marked_personal_detail_is_never_said(mine):
    assert mine(export(message(1, 1), message(2, 2, ["спроси ", {"type": "mention_name", "text": "соседку"}]))) == []


def test_a_forgotten_sender_stays_forgotten_and_nothing_pairs_across_the_gap(mine, engine):
    messages = [message(1, 1), message(2, 2), message(3, 7), message(4, 1), message(5, 2)]
    assert len(mine(export(*messages))) == 4
    removal.forget_sender(engine, "telegram:7")
    [source] = reading.list_sources(engine)
    assert [[turn.text for turn in each] for each in reading.dialogues(engine, source)] == [["м1", "м2"], ["м4", "м5"]]
    assert (source.pairs, source.sayable) == (2, 2)
    assert mine(export(*messages, message(6, 1))) == [("м1", "м2"), ("м4", "м5"), ("м5", "м6")]


def test_the_chat_with_login_codes_is_never_mined():
    with pytest.raises(BadFile, match="never mined"):
        mined(FIRST | {"type": "personal_chat", "id": 777000})

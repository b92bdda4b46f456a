import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otklik.errors import BadFile
from otklik.text import clean
from tests.samples import read, texts


def srt(*cues):
    return "".join(
        f"{number}\n00:00:{start:02},000 --> 00:00:{start + 1:02},000\n{text}\n\n"
        for number, (start, text) in enumerate(cues, 1)
    )


@pytest.mark.parametrize(
    ("content", "dialogues"),
    [
        (srt((1, "- Ты дома?\n- Да, заходи.")), [["Ты дома?", "Да, заходи."]]),
        (
            srt((1, "Я еду в"), (2, "Москву..."), (3, "...завтра."), (4, "ДЖОН: Стой!")),
            [["Я еду в Москву завтра.", "Стой!"]],
        ),
        (srt((1, "- Ты дома? - Да.")), [["Ты дома?", "Да."]]),
        (
            srt((1, "Если успеешь,"), (2, "купи хлеба."), (3, "<i>Куплю.</i>")),
            [["Если успеешь, купи хлеба.", "Куплю."]],
        ),
        (srt((1, "Море для меня\n- это всё."), (2, "Знаю.")), [["Море для меня - это всё.", "Знаю."]]),
        (srt((1, "Кто там?"), (2, "[стук]"), (3, "♪ ля-ля ♪"), (4, "(тихо) Свои.")), [["Кто там?", "Свои."]]),
        (srt((1, "Да?"), (2, "Нет."), (30, "Утро."), (31, "Уже?")), [["Да?", "Нет."], ["Утро.", "Уже?"]]),
        (srt((1, "Перевод: кто-то"), (2, "Да?"), (3, ""), (4, "Нет.")), [["Да?", "Нет."]]),
        ("\ufeff\n\n1\n00:00:05 --> 00:00:07\nЧаю?\n\n2\n00:00:07 --> 00:00:09\nДа.\n", [["Чаю?", "Да."]]),
    ],
)
def test_srt(content, dialogues):
    assert texts(".srt", content) == dialogues


ASS = r"""[Script Info]
ScriptType: v4.00+

[V4+ Styles]

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:04.00,0:00:05.00,Design,Боря,0,0,0,,За хлебом.
Dialogue: 0,0:00:01.00,0:00:02.00,Default,Аня,0,0,0,,{\i1}Постой.{\i0}
Dialogue: 0,0:00:02.00,0:00:03.00,Default,Аня,0,0,0,,Куда\Nидём?
Dialogue: 1,0:00:02.00,0:00:03.00,Default,Аня,0,0,0,,Куда\Nидём?
Comment: 0,0:00:02.50,0:00:03.00,Default,,0,0,0,,Проверить.
Dialogue: 0,0:00:02.50,0:00:03.00,Default,,0,0,0,,{\p1}m 0 0 l 9 0{\p0}
Dialogue: 0,0:00:02.50,0:00:03.00,Надписи,,0,0,0,,Булочная
Dialogue: 0,0:00:02.50,0:00:03.00,Default,,0,0,0,,{\k20}ле{\k20}то
"""


@pytest.mark.parametrize("content", [ASS, ASS.replace("[V4+ Styles]", "")], ids=["styled", "bare"])
def test_ass_keeps_speech_in_time_order_and_joins_a_named_speaker(content):
    [dialogue] = read(".ass", content)
    assert [(turn.speaker, turn.text) for turn in dialogue] == [("Аня", "Постой. Куда идём?"), ("Боря", "За хлебом.")]


PLAY = """<?xml version="1.0" encoding="utf-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><listPerson>
<person xml:id="anna"><persName>Анна</persName><persName xml:lang="en">Anna</persName></person>
</listPerson></teiHeader><text><body><div type="act"><div type="scene">
<sp who="#anna"><speaker>Анюта.</speaker><stage>(входя).</stage><p>Где ключ<note>От сада.</note>?</p></sp>
<sp><speaker>Сторож.</speaker><lg><l>Он под крыльцом,</l><l>как всегда <stage>(зевает)</stage>.</l></lg></sp>
</div><div type="scene">
<sp who="#anna"><p>Нашла!</p></sp><sp who="#anna"><p>Иду.</p></sp><sp><speaker>Сторож</speaker><p>И славно.</p></sp>
</div></div></body></text></TEI>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_tei_gives_speakers_and_scenes_without_directions(encoding):
    assert [[(turn.speaker, turn.text) for turn in scene] for scene in read(".xml", PLAY.encode(encoding))] == [
        [("Анна", "Где ключ?"), ("Сторож", "Он под крыльцом, как всегда.")],
        [("Анна", "Нашла! Иду."), ("Сторож", "И славно.")],
    ]


def test_tei_does_not_read_external_entities(tmp_path):
    (secret := tmp_path / "secret").write_text("тайна")
    play = f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{secret.as_uri()}">]><TEI><sp><p>&x;</p></sp><sp><p>Да.</p></sp></TEI>'
    with pytest.raises(BadFile, match="broken XML"):
        read(".xml", play)


def test_json_lines_keeps_speakers_and_never_pairs_across_an_empty_turn():
    turns = [{"text": "Да?", "speaker": "Аня"}, {"text": "Нет\x00."}, {"text": " "}, {"text": "Одна."}]
    [dialogue] = read(".jsonl", "\n" + json.dumps({"source": "x", "turns": turns}))
    assert [(turn.text, turn.speaker, turn.line) for turn in dialogue] == [("Да?", "Аня", 2), ("Нет.", None, 2)]


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        (".txt", bytes(range(256)) * 20, "not text"),
        (".txt", "слово " * 700_000, "longer than"),
        (".srt", "Просто текст.", "no SRT or ASS cues"),
        (".xml", PLAY[:300], "broken XML"),
        (".xml", "<html/>", "its root is <html>"),
        (".xml", f'<!DOCTYPE TEI [<!ENTITY e0 "ха">{LAUGHS}]><TEI>&e9;</TEI>', "broken XML"),
        (".jsonl", '{"turns": []}\n{"turns": [{"text": 5}]}', "line 2: Expected `str`"),
        (".jsonl", '{"x": ' + "[" * 100_000, "line 1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_cause(suffix, content, cause):
    with pytest.raises(BadFile, match=cause):
        read(suffix, content)


SAMPLES = {
    ".srt": srt((1, "- Ты дома?\n- Да,"), (2, "заходи.")),
    ".ass": ASS,
    ".xml": PLAY,
    ".jsonl": '{"turns": [{"text": "Да?", "speaker": "Аня"}, {"text": "Нет."}]}',
    ".txt": "  — Да, — сказала Нина. — Ко-\nнечно.\n«Нет», — ответил он.\n* * *\n- Так?\n\n- Так.",
}
SPLICES = st.tuples(st.floats(0, 1), st.integers(0, 12), st.text('-—«»",.:?\n \x00<>{}\\/&0аЯ', max_size=5))


@pytest.mark.parametrize("suffix", SAMPLES)
@given(splices=st.lists(SPLICES, max_size=6))
def test_a_damaged_file_gives_clean_turns_or_a_refusal(suffix, splices):
    content = SAMPLES[suffix]
    for place, cut, inserted in splices:
        at = int(place * len(content))
        content = content[:at] + inserted + content[at + cut :]
    with suppress(BadFile):
        for dialogue in texts(suffix, content):
            assert len(dialogue) > 1
            assert all(text and text == clean(text) for text in dialogue)

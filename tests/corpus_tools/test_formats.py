import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otklik.corpus_tools.formats import timed_text
from otklik.corpus_tools.subtitles.cues import utterances
from otklik.errors import BadFile
from otklik.text import clean
from tests.samples import export, message, read, texts, zipped


def srt(*cues):
    return "".join(
        f"{number}\n00:00:{start:02},000 --> 00:00:{start + 1:02},000\n{text}\n\n"
        for number, (start, text) in enumerate(cues, 1)
    )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (srt((1, "- Ты дома?\n- Да, заходи.")), ["Ты дома?", "Да, заходи."]),
        (srt((1, "- Ты дома? - Да.")), ["Ты дома?", "Да."]),
        (srt((1, "Если успеешь,"), (2, "купи хлеба."), (3, "<i>Куплю.</i>")), ["Если успеешь, купи хлеба.", "Куплю."]),
        (
            srt((1, "Я еду в"), (2, "Москву..."), (3, "...завтра."), (4, "ДЖОН: Стой!")),
            ["Я еду в Москву завтра.", "Стой!"],
        ),
        (srt((1, "Море для меня\n- это всё.")), ["Море для меня - это всё."]),
        (srt((1, "Кто там?"), (2, "[стук]"), (3, "♪ ля-ля ♪"), (4, "(тихо) Свои.")), ["Кто там?", "Свои."]),
        (
            srt((1, "Перевод: кто-то"), (2, "Ты придёшь\n\nк ужину?"), (3, ""), (4, "Нет.")),
            ["Ты придёшь к ужину?", "Нет."],
        ),
        (
            srt((1, "Ты дома?"), (2, "Ты дома?\nДа, заходи."), (3, "Да, заходи.\nСпасибо.")),
            ["Ты дома?", "Да, заходи.", "Спасибо."],
        ),
    ],
)
def test_cues_become_utterances(content, said):
    assert [each.text for each in utterances(timed_text.cues(io.BytesIO(content.encode())))] == said


def test_no_pair_is_made_across_a_pause_or_inside_a_monologue():
    assert texts(".srt", srt((1, "Чаю хочешь?"), (30, "Да, хочу."))) == []
    assert texts(".srt", srt((1, "Я родился в маленьком городе."), (2, "Потом мы переехали к морю."))) == []


ASKED, ANSWERED = "Чаю хочешь?", "Да, хочу."
OPUS = """<document id="1"><s id="1"><time id="T1S" value="00:00:01,000"/><w>Чаю</w> <w>хочешь</w> <w>?</w>
<time id="T1E" value="00:00:02,000"/></s><s id="2"><time id="T2S" value="00:00:02,100"/>Да, хочу.
<time id="T2E" value="00:00:03,000"/></s><meta><s2>прочее</s2></meta></document>"""
FB2 = f"""<?xml version="1.0" encoding="windows-1251"?>
<FictionBook xmlns="http://www.gribuser.ru/xml/fictionbook/2.0"
><description>
<annotation><p>— О чём?</p><p>— О чае.</p></annotation></description>
<body><section><p>— Кто там?</p></section>
<section><title><p>Вечер & ночь</p></title><p>—&nbsp;Чаю <emphasis>хочешь</emphasis>?<a type="note">[1]</a></p>
<empty-line/><p>— {ANSWERED}</p></section></body><body name="notes"><p>— Раз.</p><p>— Два.</p></body></FictionBook>"""
AO3 = f"""<html><head><title/></head><body><blockquote class="userstuff">
<p>— Как вам?</p><p>— Пишите!</p>
</blockquote><div class="userstuff"><p>— Кто там?</p><hr>
<p>— Чаю\n<em>хочешь</em>?<br>— {ANSWERED}</p></div><script>"— Да."</script>"""
SAMLIB = f"""<p>— Меню?<p>— Меню.<!----------- Собственно произведение --------------->{"<dd>Шёл дождь." * 400}
<dd>&nbsp; - {ASKED}<dd>&nbsp; - {ANSWERED}<!---------------------------------><p>— Комментарий."""
FICBOOK = f"""*****\r\nЧай\r\n*****\r\n\r\nРейтинг: G\r\nОписание:\r\n- Первая.\r\n\r\n- Работа.\r\n- Моя.\r\n
========== Глава 1 ==========\r\n\r\n-Чаю\u200b хочешь?-спросил он.\r\n-{ANSWERED}\r\n\r\n* * *\r\n\r\n-Утро!
Комментарий к Глава 1\r\n- Как вам?\r\n\r\n- Жду!\r\n- Очень!"""
WORD = '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">%s</w:document>'
DOCX = WORD % (
    "<w:p><w:r><w:t>— Кто там?</w:t></w:r></w:p>"
    '<w:p><w:pPr><w:pStyle w:val="1"/></w:pPr><w:r><w:t>Вечер</w:t></w:r></w:p>'
    "<w:p><w:r><w:t>— Чаю хо</w:t></w:r><w:del><w:r><w:delText>не</w:delText></w:r></w:del>"
    "<w:r><w:t>чешь?</w:t></w:r></w:p>"
    f"<w:p><w:pPr><w:numPr/></w:pPr><w:r><w:t>{ANSWERED}</w:t></w:r></w:p>"
)


def epub(spine, **pages):
    items = "".join(f'<item id="{id}" href="../t/{id}%20.xhtml" media-type="application/xhtml+xml"/>' for id in pages)
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="o/p.opf"/></container>',
            "o/p.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        }
        | {f"t/{id} .xhtml": "".join(f"<p>— {line}</p>" for line in lines) for id, lines in pages.items()}
    )


EVERY_FORMAT = [
    (".srt", f"\ufeff\n\n1\n00:00:05 --> 00:00:07\n{ASKED}\n\n2\n00:00:07 --> 00:00:09\n{ANSWERED}\n"),
    (
        ".vtt",
        f"WEBVTT\n\nid\n00:01.000 --> 00:02.000 line:0\n<v Оля>{ASKED}\n\nNOTE x\n\n"
        f"b\n00:02.100 --> 00:03.000\n<v.a Петя>{ANSWERED}",
    ),
    (".sbv", f"0:00:01.000,0:00:02.000\n{ASKED}\n\n0:00:02.100,0:00:03.000\n{ANSWERED}\n"),
    (".sub", f"{{25}}{{50}}Чаю|хочешь?\n{{52}}{{75}}{ANSWERED}\n"),
    (".sub", f"[SUBTITLE]\n00:00:01.00,00:00:02.00\nЧаю[br]хочешь?\n\n00:00:02.10,00:00:03.00\n{ANSWERED}\n"),
    (".txt", f"[10][20]{ASKED}\n[21][30]{ANSWERED}\n"),
    (".xml", OPUS),
    (".fb2", FB2),
    (".xml", FB2),
    (".html", AO3),
    (".shtml", SAMLIB),
    (".html", f"<pre>   - Чаю\nхочешь?\n   - {ANSWERED}</pre>"),
    (".txt", FICBOOK),
    (".txt", f"=== глава ===\n\nКомментарий к глава\n- Привет!\n- Читайте!\n\n- {ASKED}\n- {ANSWERED}"),
    (".txt", f"Рейтинг: G\nМетки: чай\n\n- {ASKED}\n- {ANSWERED}\n\nКомментарий к \n\n- Как вам?\n- Жду."),
    (".md", f"# Сцена\n\n**Нина:** {ASKED}\n\n**Олег:** {ANSWERED}"),
    (".vtt", f"WEBVTT\n\n00:01.000 --> 00:02.000\n&gt;&gt; {ASKED}\n&gt;&gt; {ANSWERED}"),
    (".html", f'<p>— {ASKED}<a href="#n">[2]</a><p>— {ANSWERED}'),
    (".txt", f"{'Шёл дождь. ' * 12}    — {ASKED}    — {ANSWERED}"),
    (
        ".txt",
        f"Действие первое\n\nАННА (входя). Чаю\nхочешь?\nСтарый сторож: (зевает) {ANSWERED}\n\nСцена 2\nАННА. Пусто.",
    ),
    (
        ".md",
        "- Кто там?\n\n## Вечер\n\n- Чаю **хочешь**?\n\n\\- [Да](http://x.example), _хочу_.\n```\n- а\n- б\n```",
    ),
    (".yml", f"categories:\n- чай\n- вечер\nconversations:\n- - {ASKED}\n  - {ANSWERED}\n- [Одна]"),
    (
        ".jsonl",
        json.dumps(
            {
                "messages": [
                    {"role": r, "content": c}
                    for r, c in [("system", "x"), ("user", ASKED), ("assistant", [{"text": ANSWERED}])]
                ]
            }
        ),
    ),
    (".docx", zipped({"word/document.xml": DOCX})),
    (".epub", epub('<itemref idref="b"/><itemref idref="a"/>', a=[ASKED, ANSWERED], b=["Кто там?"])),
]


@pytest.mark.parametrize(("suffix", "content"), EVERY_FORMAT, ids=lambda value: value if len(value) < 8 else "")
def test_every_format_gives_its_one_true_pair(suffix, content):
    assert texts(suffix, content) == [[ASKED, ANSWERED]]
    if isinstance(content, str) and "\u200b" not in content:
        assert texts(suffix, content.lstrip("\ufeff").replace("\n", "\r\n").encode("cp1251")) == [[ASKED, ANSWERED]]


def test_epub_follows_its_spine():
    spine = '<itemref idref="b"/><itemref idref="c" linear="no"/><itemref idref="a"/><itemref idref="b"/>'
    book = epub(spine, a=["Три?", "Четыре."], b=["Раз?", "Два."], c=["Сноска?", "Да."])
    assert texts(".epub", book) == [["Раз?", "Два."], ["Три?", "Четыре."]]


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
    with pytest.raises(BadFile, match="its own entities"):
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
        (".srt", "Просто текст.", "no subtitle cues"),
        (".xml", PLAY[:300], "broken XML"),
        (".xml", "<html/>", "its root is <html>"),
        (".xml", f'<!DOCTYPE TEI [<!ENTITY e0 "ха">{LAUGHS}]><TEI>&e9;</TEI>', "its own entities"),
        (".jsonl", '{"turns": []}\n{"turns": [{"text": 5}]}', "line 2: Expected `str`"),
        (".fb2", FB2[:400], "broken XML"),
        (".docx", zipped({"other.xml": ""}), "lacks 'word/document.xml'"),
        (".docx", zipped({"word/document.xml": " " * 20_000_000}), "archive bomb"),
        (".yml", "conversations: " + "[" * 100, "nested over"),
        (".yml", "name: x", "no `conversations`"),
        (".json", "[" * 100_000, "nested too deep"),
        (".json", '{"messages": [{"id": 1', "broken JSON"),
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


FUZZED = [
    *SAMPLES.items(),
    *(each for each in EVERY_FORMAT if isinstance(each[1], str)),
    (".json", json.dumps(export(message(1, 1), message(2, 2)))),
]


@pytest.mark.parametrize(("suffix", "content"), FUZZED, ids=lambda value: value if len(value) < 8 else "")
@settings(max_examples=60)
@given(splices=st.lists(SPLICES, max_size=6))
def test_a_damaged_file_gives_clean_turns_or_a_refusal(suffix, content, splices):
    for place, cut, inserted in splices:
        at = int(place * len(content))
        content = content[:at] + inserted + content[at + cut :]
    with suppress(BadFile):
        for dialogue in texts(suffix, content):
            assert len(dialogue) > 1
            assert all(text and text == clean(text) for text in dialogue)


@pytest.mark.parametrize("filler", ["{", "_", "(", "<", "«", ", - ", " ", "а,\n"])
def test_a_long_run_of_one_mark_is_read_like_any_text(filler):
    """With a pattern that backtracks, this would not end."""
    run = "Ну" + filler * 300_000 + "х."
    for suffix, content in (
        (".txt", f"- Да.\n- {run}"),
        (".md", f"- Да.\n- {run}"),
        (".ass", ASS.replace("За хлебом.", run)),
    ):
        assert texts(suffix, content)[0][1].startswith("Ну")

import json
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from otklik import OtklikError
from otklik.ranker import meaning
from otklik.ranker.architecture import Tensors
from otklik.ranker.evaluation import Example
from otklik.ranker.features import LONGEST, featurise, tokens
from otklik.ranker.model import Model
from otklik.ranker.model_folder import BUNDLED
from otklik.ranker.network import Network
from otklik.ranker.shard import batches_of
from otklik.ranker.spelling import COMMON_WORDS, mended
from otklik.ranker.subwords import PackedSubwords
from otklik.ranker.typos import with_typos

CONTEXT = ["Привет!", "Здравствуй.", "Сколько тебе лет?"]
REPLIES = ["Мне двадцать три года.", "Положи вилку на стол.", "", "Да. " * 100]


def test_the_bundled_model_is_small():
    assert (
        sum(path.stat().st_size for path in (*BUNDLED.iterdir(), *meaning.FOLDER.iterdir(), COMMON_WORDS)) <= 20_000_000
    )


@pytest.mark.parametrize("question", ["Сколько тебе лет?", "сколко тибе лет", "СКОЛЬКО ТЕБЕ ЛЕЕЕЕТ"])
def test_the_bundled_model_prefers_the_fitting_reply(model, question):
    assert model.score([question], REPLIES).argmax() == 0


def test_the_export_computes_what_torch_does(model):
    network = Network.load(BUNDLED).eval().requires_grad_(False)
    [batch] = batches_of([Example(CONTEXT, reply) for reply in REPLIES], 100)
    expected = network.scores(Tensors.of(batch, torch.device("cpu")))[0].numpy()
    found = model.score(CONTEXT, REPLIES)
    assert found - found[0] == pytest.approx(expected - expected[0], abs=1e-3)


def test_a_packed_table_keeps_nearly_all_of_its_rows():
    table = torch.randn(100, 64) * torch.rand(100, 1)
    assert torch.cosine_similarity(PackedSubwords(table).unpacked(), table).mean() > 0.99


def test_an_echo_scores_below_an_answer(model):
    echo, answer = model.score(["Ты любишь собак?"], ["Ты любишь собак?", "Да, очень люблю собак."])
    assert answer > echo


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("спаисбо", "спасибо"), ("работаеш", "работаешь"), ("гдеты", "где ты"), ("щас", "щас"), ("кит", "кит")],
)
def test_a_slip_is_mended_and_a_word_is_left(typed, meant):
    assert mended(typed) == meant


def test_digits_and_words_are_one_number():
    assert tokens("мне 125, а не 0 и не 2026") == tokens("мне сто двадцать пять, а не ноль и не 2026")


@given(st.text(st.sampled_from("абвгдеё Я.1"), max_size=40), st.randoms())
def test_typos_keep_the_number_of_words(text, random):
    assert len(with_typos(text, 0.5, random).split()) == len(text.split())


def test_a_line_alone_is_a_context_of_one_turn(model):
    assert np.allclose(model.encode_lines(REPLIES)[0], model.encode_contexts([[line] for line in REPLIES]), atol=1e-5)


def test_scoring_several_contexts_at_once_changes_nothing(model):
    contexts, candidates = [CONTEXT, ["Да?"]] * 20, [REPLIES, REPLIES[:1]] * 20
    together = model.score_many(contexts, candidates, model.encode_contexts(contexts))
    for scores, context, replies in zip(together, contexts, candidates, strict=True):
        assert scores.sum(0) == pytest.approx(model.score(context, replies), abs=1e-3)


def test_only_the_last_three_turns_count(model):
    assert model.score(["Давным-давно.", *CONTEXT], REPLIES).tolist() == model.score(CONTEXT, REPLIES).tolist()
    assert model.score(CONTEXT[1:], REPLIES).tolist() != model.score(CONTEXT, REPLIES).tolist()


@given(st.lists(st.text(), max_size=4), st.lists(st.text() | st.sampled_from(REPLIES), min_size=1, max_size=4))
def test_a_score_is_finite_and_ignores_the_other_replies(model, context, replies):
    together = model.score(context, replies)
    assert np.isfinite(together).all()
    assert together == pytest.approx([model.score(context, [reply])[0] for reply in replies], abs=1e-3)


def test_a_long_text_keeps_its_start_and_its_end():
    found = tokens("Ёж " + "слово " * 100_000 + "конец?")
    assert (len(found), found[0], found[-2:]) == (LONGEST, "еж", ["конец", "?"])


def test_features_are_those_that_stored_models_were_trained_on():
    assert featurise(["Приветствую!"]).parts[1:, :3].tolist() == [
        [4092954070, 2227093014, 1207744671],
        [2657877971, 3916222277, 1885708031],
    ]


@pytest.mark.parametrize("file", ["model.json", "weights.safetensors", "scores.onnx"])
def test_a_truncated_model_is_named(tmp_path, file):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    (folder / file).write_bytes((folder / file).read_bytes()[:500])
    with pytest.raises(OtklikError, match=file):
        Model(folder)


def test_a_newer_model_format_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(OtklikError, match="format 99"):
        Model(tmp_path)

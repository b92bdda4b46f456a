import signal

import numpy as np
import pytest
import torch

from otklik import OtklikError
from otklik.ranker.evaluation import accuracy
from otklik.ranker.examples import Examples, TrainingSource
from otklik.ranker.features import featurise
from otklik.ranker.initial_weights import WordVectors, new_network
from otklik.ranker.model import Model
from otklik.ranker.model_folder import Shape
from otklik.ranker.training import Plan, train

TINY = Shape(buckets=2000, rarity_buckets=1000, dimensions=32, tower_width=32, scorer_width=16)
PLAN = Plan(TINY, epochs=4, batch=64)
THINGS = "кот дом лес нос мяч сыр чай лук рак мост зонт снег хлеб стол гриб флаг шарф торт клён пруд".split()  # noqa: SIM905


def source(name, pairs, answer=lambda thing, random: (thing + 7) % len(THINGS)):
    """The answer to each thing is another one, which no shared word gives away."""
    random = np.random.default_rng(list(name.encode()))
    asked = random.integers(len(THINGS), size=pairs)
    return TrainingSource(name, pairs, [[f"Где {THINGS[n]}?", f"Там {THINGS[answer(n, random)]}."] for n in asked])


@pytest.fixture(scope="module")
def examples():
    return Examples([source(f"{number}.txt", 200) for number in range(10)])


@pytest.fixture(scope="module")
def trained(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    train(examples, PLAN, folder / "model", folder / "checkpoint")
    return Model(folder / "model")


def test_training_learns_what_word_overlap_cannot(examples, trained):
    assert accuracy(trained.score, examples.held_out) > 18  # 20 is perfect, as each reply is in a block five times


def test_whole_sources_are_held_out(examples):
    assert len(examples.validation) == 200
    assert set(examples.sources[examples.validation]).isdisjoint(examples.sources[examples.training])


def test_a_lone_source_holds_out_its_last_dialogues():
    examples = Examples([source("only.txt", 1000)])
    assert (len(examples.training), len(examples.validation)) == (900, 100)
    assert examples.training.max() < examples.validation.min()


def test_too_little_text_is_refused():
    with pytest.raises(OtklikError, match="at least 200 mined pairs and there are 50"):
        Examples([source("few.txt", 50)])


def test_an_epoch_has_each_pair_once_and_no_context_crosses_a_dialogue(examples):
    batches = examples.epoch(64, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == examples.training.tolist()
    _, contexts, _ = examples.batch(batches[0])
    assert not contexts[:, :-1].any()
    assert contexts[:, -1, 0].all()


def test_an_interrupted_run_resumes_to_the_same_weights(examples, trained, tmp_path):
    steps = []

    def interrupt_once(step, done, total):
        steps.append(done)
        if len(steps) == 12:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train(examples, PLAN, tmp_path / "model", tmp_path / "checkpoint", interrupt_once)
    card = train(examples, PLAN, tmp_path / "model", tmp_path / "checkpoint", interrupt_once)
    assert steps[10:14] == [11, 12, 13, 14]
    assert card.id == trained.card.id


def test_another_seed_gives_other_weights_and_ignores_the_checkpoint(examples, trained, tmp_path):
    plan = Plan(TINY, epochs=4, batch=64, seed=1)
    assert train(examples, plan, tmp_path, trained.folder.with_name("checkpoint")).id != trained.card.id


def test_training_stops_when_held_out_sources_stop_improving(tmp_path):
    noise = Examples([source(f"{n}.txt", 100, lambda _, random: random.integers(len(THINGS))) for n in range(10)])
    card = train(noise, Plan(TINY, epochs=100, batch=64), tmp_path, tmp_path / "checkpoint")
    assert card.training["steps"] < card.training["planned_steps"] / 4


def test_training_goes_on_from_a_model(examples, trained, tmp_path):
    card = train(examples, Plan(trained.folder, epochs=1, batch=512), tmp_path, tmp_path / "checkpoint")
    assert card.training["from"] == trained.card.id
    assert accuracy(Model(tmp_path).score, examples.held_out) > 18


def test_pretrained_vectors_set_which_words_start_out_alike(examples):
    vectors = np.random.default_rng(0).normal(size=(len(THINGS), 64)).astype(np.float32)
    vectors[1] = vectors[0]
    network = new_network(TINY, examples.texts, WordVectors(THINGS, vectors, np.ones(len(THINGS), np.int64))).eval()
    words = torch.nn.functional.normalize(network.words(torch.from_numpy(featurise(THINGS).parts)).vectors[1:])
    assert words[0] @ words[1] > 0.9 > 0.5 > words[0] @ words[2]

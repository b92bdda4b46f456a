import signal
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from otklik import OtklikError
from otklik.ranker import examples as examples_module
from otklik.ranker.evaluation import accuracy
from otklik.ranker.examples import Examples
from otklik.ranker.features import featurise
from otklik.ranker.held_out import Split, TrainingSource
from otklik.ranker.initial_weights import WordVectors, fitted_table, read_word_vectors
from otklik.ranker.measuring_networks import measure
from otklik.ranker.model import Model
from otklik.ranker.network import Shape
from otklik.ranker.training import Plan, train

TINY = Shape(buckets=2000, rarity_buckets=1000, dimensions=32, outputs=32, tower_width=32, scorer_width=16)
PLAN = Plan(TINY, epochs=2, batch=64)
THINGS = "кот дом лес нос мяч сыр чай лук рак мост зонт снег хлеб стол гриб флаг шарф торт клён пруд".split()


def source(name, pairs, answer=lambda thing, random: (thing + 7) % len(THINGS)):
    """The answer to each thing is another one, which no shared word gives away."""
    random = np.random.default_rng(list(name.encode()))
    asked = random.integers(len(THINGS), size=pairs)
    return TrainingSource(name, pairs, [[f"Где {THINGS[n]}?", f"Там {THINGS[answer(n, random)]}."] for n in asked])


def trained_model(examples, plan, folder, *more):
    network, facts = train(examples, plan, folder, *more)
    network.save(folder / "model", facts)
    return Model(folder / "model")


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(examples_module, "SHARD_PAIRS", 3000)
        return Examples.prepare([source(f"{number}.txt", 700) for number in range(10)], tmp_path_factory.mktemp("text"))


@pytest.fixture(scope="module")
def trained(examples, tmp_path_factory):
    return trained_model(examples, PLAN, tmp_path_factory.mktemp("training"))


def test_training_learns_what_word_overlap_cannot(examples, trained):
    assert accuracy(trained.score, examples.held_out) > 16  # 20 is perfect, as each reply is in a block five times


def test_both_stages_are_logged_for_tensorboard(trained):
    tags = EventAccumulator(str(trained.folder.with_name("logs"))).Reload().Tags()["scalars"]
    assert {"towers/loss", "towers/validation_mrr", "scorer/loss"} <= set(tags)


def test_whole_sources_are_held_out():
    split = Split([source(f"{number}.txt", 200) for number in range(10)])
    assert len({number for number, _ in split.training()}) == 9
    assert len(split.held_out()) == 200


def test_a_lone_source_holds_out_its_last_dialogues():
    dialogues = [[str(number), "да"] for number in range(1000)]
    split = Split([TrainingSource("only.txt", 1000, dialogues)])
    assert [dialogue for _, dialogue in split.training()] == dialogues[:900]
    assert sorted(int(each.context[0]) for each in split.held_out()) == list(range(900, 1000))


def test_too_little_text_is_refused():
    with pytest.raises(OtklikError, match="at least 200 mined pairs and there are 50"):
        Split([source("few.txt", 50)])


def test_an_epoch_has_each_pair_once_and_no_context_crosses_a_dialogue(examples):
    assert (len(examples.shards["towers"]), examples.pairs) == (3, 6300)
    shard = examples.shard("towers", 0)
    batches = shard.deal(10, np.random.default_rng(0), scattered=False)
    assert sorted(np.concatenate(batches)) == shard.pairs.tolist()
    batch = shard.batch(batches[0])
    assert not batch.texts[batch.contexts[:, :-1]].any()
    assert batch.texts[batch.contexts[:, -1], 0].all()


def test_memory_does_not_grow_with_the_text(tmp_path, monkeypatch):
    monkeypatch.setattr(examples_module, "SHARD_PAIRS", 2000)
    monkeypatch.setattr(examples_module, "SCORERS_SHARE", 0)
    monkeypatch.setattr("otklik.ranker.held_out.MOST_HELD_OUT", 100)

    def peak(pairs):
        dialogues = ([f"Где {THINGS[n % 20]}?", "Там."] for n in range(pairs))
        tracemalloc.start()
        Examples.prepare([TrainingSource("a", pairs, dialogues)], tmp_path / "text")
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(30_000) < 2 * peak(3000)


@pytest.mark.parametrize("step", [12, 100, 170])  # in the first shard, in the second epoch, and in the scorer's stage
def test_an_interrupted_run_resumes_to_the_same_weights(examples, trained, tmp_path, step):
    steps = []

    def interrupt_once(*_):
        steps.append(1)
        if len(steps) == min(step, trained.card.training["steps"] - 2):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train(examples, PLAN, tmp_path, interrupt_once)
    assert trained_model(examples, PLAN, tmp_path, interrupt_once).card.id == trained.card.id
    assert len(steps) == trained.card.training["steps"] - 1  # the interrupted step shows no progress twice


def test_another_seed_gives_other_weights_and_ignores_the_checkpoint(examples, trained, tmp_path):
    (tmp_path / "checkpoint").write_bytes(trained.folder.with_name("checkpoint").read_bytes())
    assert trained_model(examples, replace(PLAN, seed=1), tmp_path).card.id != trained.card.id


def test_training_stops_when_held_out_sources_stop_improving(tmp_path):
    noise = [source(f"{n}.txt", 100, lambda _, random: random.integers(len(THINGS))) for n in range(10)]
    _, facts = train(Examples.prepare(noise, tmp_path / "text"), Plan(TINY, epochs=50, batch=64), tmp_path)
    assert facts["pairs_seen"] < 25 * facts["pairs"]


def test_training_goes_on_from_a_model(examples, trained, tmp_path):
    model = trained_model(examples, Plan(trained.folder, epochs=1, batch=512), tmp_path)
    assert model.card.training["from"] == trained.card.id
    assert accuracy(model.score, examples.held_out) > 16


@pytest.mark.parametrize("name", ["concat", "highway", "lstm"])
def test_the_origins_networks_learn_in_the_same_loop(examples, tmp_path, name):
    network, _ = train(replace_held_out(examples, 100), Plan(name, epochs=1, batch=64), tmp_path)
    assert measure(network, examples.held_out[:100]).accuracy > 8  # chance is 1


def replace_held_out(examples, count):
    return Examples(examples.folder, examples.digest, examples.seen, examples.shards, examples.held_out[:count])


def test_pretrained_vectors_set_which_words_start_out_alike():
    vectors = np.random.default_rng(0).normal(size=(len(THINGS), 16)).astype(np.float32)
    vectors[1] = vectors[0]
    table = fitted_table(2000, 32, WordVectors(THINGS, vectors, np.ones(len(THINGS), np.int64)), np.zeros(10, np.int64))
    words = torch.nn.functional.normalize(table[featurise(THINGS).parts[1:] % 2000].sum(1))
    assert words[0] @ words[1] > 0.9 > 0.6 > words[0] @ words[2]


@pytest.mark.parametrize(
    "content",
    [
        "2 3\nкот 1 2 3\nЁж 4 5 6\n",
        "кот 1 2 3 \r\n\r\nёж 4.0 5e0 6\r\n",
        "кот_NOUN 1 2 3\nдва слова 1 1 1\nёж_NOUN 4 5 6",
    ],
)
def test_word2vec_glove_and_tagged_vectors_read_alike(tmp_path, content):
    (path := tmp_path / "vectors.txt").write_text(content, "utf-8")
    found = read_word_vectors(path)
    assert (found.words, found.vectors.tolist()) == (["кот", "еж"], [[1, 2, 3], [4, 5, 6]])


def test_a_broken_vector_names_its_line(tmp_path):
    (path := tmp_path / "vectors.txt").write_text("кот 1 2 3\nёж 4 5\n", "utf-8")
    with pytest.raises(OtklikError, match="line 2 doesn't end in 3 numbers"):
        read_word_vectors(path)

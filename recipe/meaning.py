"""Retrain the meaning encoder and the starter base's centres: `python -m recipe.meaning DATA`.

It learns five things at once: to give what the teacher gives, to put a message nearest to the centre of its group of
paraphrases, to tell when no situation of the starter base fits, to tell business questions, and to tell risky messages.
"""

from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from otklik.bot.situation_index import save_centres
from otklik.cli.display import progress_bars
from otklik.progress import Progress
from otklik.ranker.export import export
from otklik.ranker.features import FORM, Ids, featurise
from otklik.ranker.initial_weights import WordVectors, fitted_table, main_components
from otklik.ranker.meaning import FOLDER, RISKS, SHARPNESS
from otklik.ranker.trainer import mixed_precision
from recipe import corpus
from recipe.meaning_network import SHAPE, MeaningNetwork
from recipe.meaning_text import NONE, MeaningText, gather, noisy
from recipe.navec_vectors import navec_vectors
from recipe.teacher import TEACHER, teacher_vectors

STEPS = 3000
BATCH = {"grouped": 224, "labelled": 128, "risky": 48, "ordinary": 64, "taught": 192}  # texts of each kind in a step
VARIANTS = 4  # of each text: itself and noisy copies
TEACHER_DIMENSIONS = 256
TEACHER_WEIGHT, RISK_WEIGHT = 14.0, 0.5
CENTRES_EVERY = 200  # steps


class Lesson(nn.Module):
    def __init__(self, text: MeaningText, teacher: Tensor, network: MeaningNetwork) -> None:
        super().__init__()
        self.network, self.to_teacher = network, nn.Linear(SHAPE["dimensions"], TEACHER_DIMENSIONS, bias=False)
        self.teacher = main_components(teacher, torch.ones(len(teacher)), TEACHER_DIMENSIONS)
        distinct = dict.fromkeys([*text.taught(), *text.ordinary, *dict(text.joined)])
        row = {each: number for number, each in enumerate(distinct)}
        random, groups = Random(0), text.situations + text.paraphrases
        self.texts = featurise([*row, *(noisy(each, random) for _ in range(VARIANTS - 1) for each in row)])
        self.count, self.situations = len(row), len(text.situations)
        self.sizes = torch.tensor(list(map(len, groups))).float()
        themes = [""] * self.situations + text.themes
        self.themes = torch.from_numpy(np.unique(themes, return_inverse=True)[1])
        self.business = torch.tensor([theme not in ("", "curiosity") for theme in themes]).float()
        kinds = {
            "grouped": [(each, number) for number, group in enumerate(groups) for each in group],
            "labelled": text.labelled + text.joined,
            "risky": text.risky,
            "ordinary": [(each, 0) for each in text.ordinary],
            "taught": [(each, 0) for each in text.taught()],
        }
        self.kinds = {kind: np.array([(row[each], label) for each, label in items]) for kind, items in kinds.items()}

        self.teachers_risks = self._risks_by_teacher()

    def _risks_by_teacher(self) -> Tensor:
        """The teacher knows far more words than the labelled messages have, so its guesses label the other texts."""
        harmless = np.concatenate([self.kinds[kind][:, 0] for kind in ("grouped", "labelled")])
        harmless = harmless[harmless < len(self.teacher)]
        rows = np.concatenate([self.kinds["risky"][:, 0], harmless])
        truth = torch.from_numpy(np.pad(self.kinds["risky"][:, 1], (0, len(harmless))))
        judge = nn.Sequential(
            nn.Linear(TEACHER_DIMENSIONS, 256), nn.ReLU(), nn.Dropout(), nn.Linear(256, 1 + len(RISKS))
        )
        optimiser = torch.optim.AdamW(judge.parameters(), 2e-3, weight_decay=0.1)
        for batch in torch.randint(len(rows), (1000, 512)):
            optimiser.zero_grad()
            F.cross_entropy(judge(10 * self.teacher[rows[batch]]), truth[batch]).backward()
            optimiser.step()
        guesses = judge.eval()(10 * self.teacher).softmax(1).detach()
        guesses[rows] = F.one_hot(truth).float()
        return guesses

    def encode(self, rows: Ids) -> list[Tensor]:
        """Short and long texts go apart, to pad less."""
        order = np.argsort(np.diff(self.texts.starts)[rows], kind="stable")
        parts = np.split(order, range(min(1024, len(rows) * 3 // 4), len(rows), 1024))
        outputs = [self.network(*map(torch.from_numpy, self.texts.select(rows[part]))) for part in parts]
        return [torch.cat(each)[np.argsort(order)].float() for each in zip(*outputs, strict=True)]

    @torch.no_grad()
    def find_centres(self) -> None:
        rows, groups = self.kinds["grouped"].T
        self.eval()
        self.own = self.encode(rows)[0]
        self.sums = torch.zeros(len(self.sizes), self.own.shape[1]).index_add(0, torch.from_numpy(groups), self.own)
        self.train()

    def forward(self, random: np.random.Generator) -> Tensor:
        places = {kind: random.integers(len(self.kinds[kind]), size=size) for kind, size in BATCH.items()}
        rows, labels = np.concatenate([self.kinds[kind][each] for kind, each in places.items()]).T
        encoded = self.encode(rows + self.count * random.integers(VARIANTS, size=len(rows)))
        vectors, strangeness, business, risks, truth = (
            dict(zip(BATCH, each.split(list(BATCH.values())), strict=True))
            for each in (*encoded, torch.from_numpy(labels))
        )

        taught = torch.from_numpy(rows < len(self.teacher))
        imitation = F.cosine_similarity(self.to_teacher(encoded[0][taught]).float(), self.teacher[rows[taught]])

        # A prompt is compared with the centre of the others in its group, as a new wording would be.
        centres, own_group = F.normalize(self.sums), truth["grouped"]
        others = F.normalize(self.sums[own_group] - self.own[places["grouped"]])
        cosines = (vectors["grouped"] @ centres.T).float()
        cosines = cosines.scatter(1, own_group[:, None], (vectors["grouped"] * others).sum(1, keepdim=True))
        own_theme = self.themes[own_group, None]  # another file of paraphrases may have a group that means the same
        unfair = (own_theme != self.themes) & (own_theme > 0) & (self.themes > 0)
        grouping = F.cross_entropy((SHARPNESS * cosines + self.sizes.log()).masked_fill(unfair, -1e4), own_group)

        def placing(cosines: Tensor, strangeness: Tensor, groups: Tensor) -> Tensor:
            logits = (SHARPNESS * cosines + self.sizes.log())[:, : self.situations]
            answered = (groups != NONE) & (groups < self.situations)
            return F.cross_entropy(torch.cat([logits, strangeness], 1), torch.where(answered, groups, self.situations))

        chat = placing((vectors["labelled"] @ centres.T).float(), strangeness["labelled"], truth["labelled"])
        written = placing(cosines.detach(), strangeness["grouped"], own_group)

        harmless = torch.cat([risks[kind] for kind in ("grouped", "labelled", "ordinary")])
        guarding = F.cross_entropy(risks["risky"], truth["risky"]) - harmless.log_softmax(1)[:, 0].mean()
        guarding += 3 * F.cross_entropy(encoded[3][taught], self.teachers_risks[rows[taught]])
        is_business = F.pad(self.business[own_group], (0, BATCH["labelled"]))
        telling = F.binary_cross_entropy_with_logits(
            torch.cat([business["grouped"], business["labelled"]])[:, 0], is_business
        )
        placed = grouping + chat + 0.3 * written
        return TEACHER_WEIGHT * (1 - imitation.mean()) + placed + RISK_WEIGHT * guarding + 2 * telling


def train(text: MeaningText, teacher: Tensor, navec: WordVectors, progress: Progress) -> Lesson:
    torch.manual_seed(0)
    random, lesson = np.random.default_rng(0), Lesson(text, teacher, MeaningNetwork(**SHAPE))
    subwords = lesson.network.subwords
    counts = np.bincount(lesson.texts.parts[lesson.texts.words, FORM] % (1 << 22), minlength=1 << 22)
    subwords.table.copy_(fitted_table(SHAPE["buckets"], SHAPE["dimensions"], navec, counts))
    optimiser = torch.optim.AdamW(lesson.parameters(), fused=True)
    for step in range(STEPS):
        pace = min((step + 1) / 50, 1 - step / STEPS)
        if step % CENTRES_EVERY == 0 or step in (25, 50, 100):
            with mixed_precision(torch.device("cpu")):
                lesson.find_centres()
        with mixed_precision(torch.device("cpu")):
            loss = lesson(random)
        optimiser.zero_grad()
        loss.backward()
        optimiser.param_groups[0]["lr"] = 2e-3 * pace
        optimiser.step()
        subwords.update(0.05 * pace)
        progress("Training", step + 1, STEPS)
    return lesson


def main() -> None:
    given, navec = corpus.arguments(__doc__, FOLDER), navec_vectors()
    with progress_bars() as progress:
        text = gather(corpus.mined(given.data, given.work, progress), navec)
        teacher = torch.from_numpy(teacher_vectors(text.taught(), given.work / "teacher", progress)).float()
        network = train(text, teacher, navec, progress).network
    card = export(network, SHAPE, given.out, {"teacher": TEACHER, "texts": len(teacher), "steps": STEPS})
    save_centres()
    print(f"Encoder {card.id} is in {given.out}")


if __name__ == "__main__":
    main()

"""One training step and everything that it changes, so that a checkpoint can restore it exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional as F

from otklik.files import replacing
from otklik.ranker.features import Ids
from otklik.ranker.network import Network
from otklik.ranker.row_adagrad import RowAdagrad

RIVALS = 7  # wrong replies that the scorer sees beside the true one
SCORED_SHARE = 4  # the scorer learns from one context in this many; it is small, and costly for each pair


@dataclass(frozen=True)
class Rates:
    dense: float
    table: float
    initial_square: float  # a trained table needs a high one, or Adagrad's first steps wipe it


FROM_SCRATCH = Rates(dense=2e-3, table=0.08, initial_square=1e-6)
GOING_ON = Rates(dense=2e-4, table=0.05, initial_square=1e-5)


class Trainer:
    def __init__(self, network: Network, rates: Rates) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network, self.rates = network.to(self.device), rates
        dense = [parameter for parameter in network.parameters() if parameter is not network.table]
        self.dense = torch.optim.AdamW(dense, rates.dense, weight_decay=0.01, fused=True)
        self.sparse = RowAdagrad(network.shape.buckets, rates.initial_square).to(self.device)
        self.step = 0
        self.checks: list[float] = []  # the result of each validation
        self.best: dict[str, Tensor] = {}
        if self.device.type == "cuda":
            self._bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            self._bfloat16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))

    def learn(self, batch: tuple[Ids, Ids, Ids], pace: float) -> None:
        """`pace` scales the learning rates."""
        self.network.train().zero_grad()
        torch.autograd.backward(self._loss(batch))
        self.dense.param_groups[0]["lr"] = self.rates.dense * pace
        self.dense.step()
        self.sparse.step(self.network.table, self.rates.table * pace)
        self.step += 1

    @torch.no_grad()
    def validate(self, batches: list[tuple[Ids, Ids, Ids]]) -> None:
        """Note the mean reciprocal rank on held-out pairs, and the weights if it is the highest yet.

        Not the loss, which rises with overconfidence in a second epoch while the ranking still improves.
        """
        self.network.eval()
        self.checks.append(float(torch.cat([1 / self._ranks(batch) for batch in batches]).mean()))
        if not self.checks_since_best:
            self.best = {name: value.clone() for name, value in self.network.state_dict().items()}

    @property
    def checks_since_best(self) -> int:
        return len(self.checks) - 1 - int(np.argmax(self.checks)) if self.checks else 0

    def save(self, path: Path, run: str) -> None:
        groups = {"network": self.network.state_dict(), "best": self.best, "sparse": self.sparse.state_dict()}
        groups |= {f"dense{index}": state for index, state in self.dense.state_dict()["state"].items()}
        groups["run"] = {"step": torch.tensor(self.step), "checks": torch.tensor(self.checks, dtype=torch.float64)}
        tensors = {
            f"{group}/{name}": value.contiguous() for group, each in groups.items() for name, value in each.items()
        }
        with replacing(path) as file:
            file.write(save(tensors, {"run": run}))

    def restore(self, path: Path, run: str) -> None:
        """Take up a checkpoint of this very run, if there is one."""
        try:
            with safe_open(path, "pt") as file:
                if (file.metadata() or {}).get("run") != run:
                    return
        except (FileNotFoundError, SafetensorError):
            return
        groups: dict[str, dict[str, Tensor]] = {"best": {}}
        for key, value in load_file(path).items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = value.clone()
        self.network.load_state_dict(groups["network"])
        self.sparse.load_state_dict(groups["sparse"])
        moments = {int(group[5:]): state for group, state in groups.items() if group.startswith("dense")}
        self.dense.load_state_dict(self.dense.state_dict() | {"state": moments})
        self.best, self.step, self.checks = groups["best"], int(groups["run"]["step"]), groups["run"]["checks"].tolist()

    def _loss(self, batch: tuple[Ids, Ids, Ids]) -> Tensor:
        """The towers pick each context's reply from the whole batch; then the scorer picks it from their favourites.

        Rivals are drawn in proportion to the towers' probabilities. That cancels the towers' own logits from the second
        softmax, so the scorer learns a correction that is simply added to them.
        """
        logits, corrections = self._run_towers(batch)
        truth = torch.arange(len(logits), device=self.device)
        scored = truth[::SCORED_SHARE]
        chances = logits.detach()[scored].softmax(1).scatter(1, scored[:, None], 0) + 1e-9
        candidates = torch.cat([scored[:, None], torch.multinomial(chances, RIVALS, replacement=True)], 1)
        return F.cross_entropy(logits, truth) + F.cross_entropy(corrections(scored, candidates), scored * 0)

    def _ranks(self, batch: tuple[Ids, Ids, Ids]) -> Tensor:
        """Of each true reply in the batch, with the towers' favourites reordered by the scorer."""
        logits, corrections = self._run_towers(batch)
        truth = torch.arange(len(logits), device=self.device)
        top, favourites = logits.topk(min(RIVALS + 1, len(logits)))
        rescored = logits.scatter(1, favourites, top + corrections(truth, favourites) + 1000)
        return (rescored >= rescored.diagonal()[:, None]).sum(1)

    def _run_towers(self, batch: tuple[Ids, Ids, Ids]) -> tuple[Tensor, Callable[[Tensor, Tensor], Tensor]]:
        """[B, B] logits, and a function from some contexts [S] and their candidates [S, K] to the corrections."""
        parts, contexts, replies = (torch.from_numpy(array).to(self.device) for array in batch)
        network, precision = self.network, torch.autocast(self.device.type, torch.bfloat16, self._bfloat16)
        with precision:
            words = network.words(parts)
            asked, answered = network.encode_contexts(words, contexts), network.encode_replies(words, replies)

        def corrections(chosen: Tensor, candidates: Tensor) -> Tensor:
            products = (asked[chosen, None] * answered[candidates]).detach()
            with precision:
                return network.corrections(words, contexts[chosen], replies[candidates], products)

        return network.logits(asked @ answered.T), corrections

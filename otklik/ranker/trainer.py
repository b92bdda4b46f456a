"""One training step and everything that it changes, so that a checkpoint can restore it exactly."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from otklik.files import replacing
from otklik.ranker.architecture import Architecture, Tensors
from otklik.ranker.examples import Stage
from otklik.ranker.processes import Processes
from otklik.ranker.shard import Batch


@dataclass(frozen=True)
class Rates:
    dense: float
    table: float
    initial_square: float  # a trained table needs a high one, or Adagrad's first steps wipe it


FROM_SCRATCH = Rates(dense=3e-3, table=0.12, initial_square=1e-6)
GOING_ON = Rates(dense=2e-4, table=0.05, initial_square=1e-5)


@dataclass
class StageRecord:
    steps: int = 0
    pairs: int = 0
    seconds: float = 0  # of learning alone
    checks: list[float] = field(default_factory=list)  # the result of each validation
    finished: bool = False

    @property
    def checks_since_best(self) -> int:
        return len(self.checks) - 1 - int(np.argmax(self.checks)) if self.checks else 0


class Trainer:
    def __init__(self, network: Architecture, rates: Rates, processes: Processes) -> None:
        self.device, self.rates = processes.device, rates
        self.network = network.to(self.device)
        network.subwords.squares.fill_(rates.initial_square)
        self._shared: nn.Module = network
        if processes.count > 1:  # the subword table shares its own gradients
            self._shared = DistributedDataParallel(network, forward_sync_buffers=False, find_unused_parameters=True)
        self._dense = torch.optim.AdamW(network.parameters(), rates.dense, weight_decay=0.01, fused=True)
        self.records = {stage: StageRecord() for stage in network.stages}
        self.loss = 0.0
        self._best: dict[str, Tensor] = {}

    def learn(self, batch: Batch, stage: Stage, pace: float) -> None:
        """`pace` scales the learning rates."""
        self.network.train().zero_grad()
        with mixed_precision(self.device):
            loss = self._shared(Tensors.of(batch, self.device), stage)
        loss.backward()
        self.loss = loss.item()
        self._dense.param_groups[0]["lr"] = self.rates.dense * self.network.dense_pace * pace
        self._dense.step()
        self.network.subwords.update(self.rates.table * pace)

    @torch.no_grad()
    def validate(self, batches: list[Batch], stage: Stage) -> float:
        """Note the mean reciprocal rank on held-out pairs, and the weights if it is the highest of the stage.

        Not the loss, which rises with overconfidence in a second epoch while the ranking still improves.
        """
        self.network.eval()
        with mixed_precision(self.device):
            scores = [self.network.scores(Tensors.of(batch, self.device)) for batch in batches]
        record = self.records[stage]
        record.checks.append(
            float(torch.cat([1 / (each >= each.diagonal()[:, None]).sum(1) for each in scores]).mean())
        )
        if not record.checks_since_best:
            self._best = {name: value.clone() for name, value in self.network.state_dict().items()}
        return record.checks[-1]

    def finish(self, stage: Stage) -> None:
        self.network.load_state_dict(self._best)
        self.records[stage].finished = True

    def save(self, path: Path, run: str) -> None:
        groups = {"network": self.network.state_dict(), "best": self._best}
        groups |= {f"dense{index}": state for index, state in self._dense.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": value.contiguous() for group, each in groups.items() for name, value in each.items()
        }
        with replacing(path) as file:
            file.write(save(tensors, {"run": run, "records": msgspec.json.encode(self.records).decode()}))

    def restore(self, path: Path, run: str) -> None:
        """Take up a checkpoint of this very run, if there is one."""
        try:
            with safe_open(path, "pt") as file:
                if (metadata := file.metadata() or {}).get("run") != run:
                    return
        except (FileNotFoundError, SafetensorError):
            return
        groups: dict[str, dict[str, Tensor]] = {"best": {}}
        for key, value in load_file(path).items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = value.clone()
        self.network.load_state_dict(groups["network"])
        moments = {int(group[5:]): state for group, state in groups.items() if group.startswith("dense")}
        self._dense.load_state_dict(self._dense.state_dict() | {"state": moments})
        self._best, self.records = (
            groups["best"],
            msgspec.json.decode(metadata["records"], type=dict[Stage, StageRecord]),
        )


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16, where the hardware has it."""
    if device.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, torch.cuda.is_bf16_supported(including_emulation=False))
    has = torch.cpu.get_capabilities()
    return torch.autocast("cpu", torch.bfloat16, any(map(has.get, ("avx512_bf16", "amx_bf16", "bf16"))))

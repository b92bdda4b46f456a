"""Training in several processes, as `torchrun` starts them. Started any other way, there is just one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import distributed

from otklik.device import Device, place
from otklik.errors import OtklikError
from otklik.ranker import cuda


@dataclass(frozen=True)
class Processes:
    rank: int = 0
    count: int = 1
    on_gpu: bool = False

    @property
    def leads(self) -> bool:
        """The one that prepares the text and writes the results."""
        return self.rank == 0

    @property
    def device(self) -> torch.device:
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))) if self.on_gpu else torch.device("cpu")

    def largest(self, *values: float) -> list[float]:
        """Of each value over all processes, so that they decide alike. It also makes them wait for each other."""
        if self.count == 1:
            return list(values)
        shared = torch.tensor(values, dtype=torch.float64, device=self.device)
        distributed.all_reduce(shared, distributed.ReduceOp.MAX)
        return shared.tolist()


@contextmanager
def joined(device: Device) -> Iterator[Processes]:
    on_gpu = place(device, cuda.obstacle).on_gpu
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Processes(on_gpu=on_gpu)
        return
    processes = Processes(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]), on_gpu)
    if on_gpu:
        if processes.device.index >= (cards := torch.cuda.device_count()):
            raise OtklikError(f'each process needs a card, and there are {cards}: start fewer, or set device = "cpu"')
        torch.cuda.set_device(processes.device)
    # The others wait while the first prepares the text, which takes long for tens of millions of pairs.
    distributed.init_process_group("nccl" if on_gpu else "gloo", timeout=timedelta(hours=12))
    try:
        yield processes
    finally:
        distributed.destroy_process_group()

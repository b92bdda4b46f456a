"""The three networks of the experiment that Otklik grew from, to compare with. Each judges a context and a reply
together and has no vectors to index, so none can serve a bot.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from otklik.ranker.architecture import Architecture, Tensors
from otklik.ranker.examples import Stage
from otklik.ranker.highway import highway_stack
from otklik.ranker.subwords import Subwords

BUCKETS, DIMENSIONS = 120_000, 64
CONTEXT_WORDS, REPLY_WORDS = 24, 12
UNITS = 700
RIVALS = 3  # random replies beside the true one


class _Judge(Architecture):
    usual_batch, validation_block = 128, 10
    dense_pace = 0.15  # at the full rate, the highway network learns nothing

    def __init__(self) -> None:
        super().__init__()
        self.subwords = Subwords(BUCKETS, DIMENSIONS)

    def represent(self, contexts: Tensor, replies: Tensor) -> tuple[Tensor, Tensor]:
        """From zero-padded word vectors; a context's come newest first."""
        raise NotImplementedError

    def judge(self, contexts: Tensor, replies: Tensor) -> Tensor:
        """[B, 1, units] and [B or 1, K, units] -> [B, K, 1]"""
        raise NotImplementedError

    def forward(self, batch: Tensors, stage: Stage) -> Tensor:
        contexts, replies = self._represented(batch)
        count = len(replies)
        own = torch.arange(count, device=replies.device)[:, None]
        others = (own + torch.randint(1, max(2, count), (count, RIVALS), device=own.device)) % count
        logits = self.judge(contexts[:, None], replies[torch.cat([own, others], 1)])
        return F.cross_entropy(logits[..., 0].float(), 0 * own[:, 0])

    def scores(self, batch: Tensors) -> Tensor:
        contexts, replies = self._represented(batch)
        return self.judge(contexts[:, None], replies[None])[..., 0].float()

    def _represented(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        vectors = self.subwords(batch.parts) * (batch.parts[:, :1] != 0)
        newest_first = batch.texts[batch.contexts].flatten(1).flip(1)
        contexts = newest_first.gather(1, (newest_first == 0).byte().argsort(dim=1, stable=True))
        rows = ((contexts, CONTEXT_WORDS), (batch.texts[batch.replies], REPLY_WORDS))
        return self.represent(*(F.embedding(F.pad(each, (0, size - each.shape[1])), vectors) for each, size in rows))


class Concat(_Judge):
    """The joined word vectors go into one dense layer, which is computed in its two halves."""

    def __init__(self) -> None:
        super().__init__()
        self.context, self.reply = (nn.Linear(words * DIMENSIONS, UNITS) for words in (CONTEXT_WORDS, REPLY_WORDS))
        self.verdict: nn.Module = nn.Linear(UNITS, 1)

    def represent(self, contexts: Tensor, replies: Tensor) -> tuple[Tensor, Tensor]:
        return self.context(contexts.flatten(1)), self.reply(replies.flatten(1))

    def judge(self, contexts: Tensor, replies: Tensor) -> Tensor:
        logits: Tensor = self.verdict((contexts + replies).relu())
        return logits


class HighwayJudge(Concat):
    """A representation layer for each side, then five highway layers over both."""

    def __init__(self) -> None:
        super().__init__()
        self.verdict = highway_stack(2 * UNITS, UNITS, 5, 1)

    def judge(self, contexts: Tensor, replies: Tensor) -> Tensor:
        shape = len(contexts), replies.shape[1], -1
        logits: Tensor = self.verdict(torch.cat([contexts.relu().expand(shape), replies.relu().expand(shape)], 2))
        return logits


class Lstm(Concat):
    """A recurrent encoder for each side, then the dense layer of `Concat`."""

    def __init__(self, state: int = 256) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(nn.LSTM(DIMENSIONS, state, batch_first=True) for _ in range(2))
        self.context, self.reply = nn.Linear(state, UNITS), nn.Linear(state, UNITS)

    def represent(self, contexts: Tensor, replies: Tensor) -> tuple[Tensor, Tensor]:
        """Both are read backwards: padding comes first, and the words nearest the other side last."""
        sides = zip(self.encoders, (contexts, replies), strict=True)
        return super().represent(*(encoder(words.flip(1))[0][:, -1] for encoder, words in sides))


ORIGIN_NETWORKS: dict[str, type[_Judge]] = {"concat": Concat, "highway": HighwayJudge, "lstm": Lstm}

"""The joint scorer: late interaction between the words of a context and a candidate, into highway layers.

Shapes: B contexts, K candidates for each, L tokens.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from otklik.ranker.features import TURNS
from otklik.ranker.highway import highway_stack
from otklik.ranker.style import SCALE, STYLES
from otklik.ranker.words import Words

MATCHES = 5  # ways in which a candidate's word is compared with a turn
CHANNELS = 32
LONGEST_CANDIDATE = 24  # tokens that are compared


class Scorer(nn.Module):
    def __init__(self, dimensions: int, width: int, layers: int) -> None:
        super().__init__()
        self.from_matches = nn.Linear(MATCHES * TURNS, CHANNELS)
        self.from_word = nn.Linear(dimensions + 1, CHANNELS)
        self.mixing = nn.Linear(CHANNELS, CHANNELS)
        agreements = 2 * CHANNELS + TURNS + 2 * STYLES
        self.shortcut = nn.Linear(agreements, 1)
        self.highway = highway_stack(agreements + 1 + (TURNS + 1) * STYLES, width, layers, 1)
        for last in (self.shortcut, self.highway[-1]):  # untrained, it corrects nothing
            nn.init.zeros_(last.get_parameter("weight"))

    def forward(self, words: Words, contexts: Tensor, candidates: Tensor, styles: Tensor, cosines: Tensor) -> Tensor:
        """What to add to the towers' logits, [B, K]. `styles` are the turns' and then the candidates'."""
        candidates = candidates[..., :LONGEST_CANDIDATE]
        with torch.no_grad():
            matches, covered = _matches(words, contexts, candidates)
        each_word = self.from_word(torch.cat([words.vectors / 2, 2 * words.rarity[:, None]], 1))
        present = (candidates > 0)[..., None].to(each_word.dtype)
        tokens = (
            self.mixing((self.from_matches(2 * matches) + F.embedding(candidates, each_word)).relu()).relu() * present
        )
        pooled = [tokens.sum(2) * present.sum(2).clamp(min=1).rsqrt(), tokens.amax(2)]

        habits = styles.float() * (1 / SCALE)
        turns, own = habits[:, None, :TURNS], habits[:, TURNS:]
        agreements = torch.cat([*pooled, 3 * covered, (turns[:, :, 1:] * own[:, :, None]).flatten(2)], 2)
        everything = [agreements, 3 * cosines[..., None], turns.flatten(2).expand(-1, own.shape[1], -1), own]
        logits: Tensor = self.highway(torch.cat(everything, 2)).float() + self.shortcut(agreements).float()
        return logits[..., 0]


def _matches(words: Words, contexts: Tensor, candidates: Tensor) -> tuple[Tensor, Tensor]:
    """How each candidate's words repeat or resemble each turn's, [B, K, L, MATCHES * TURNS], and how much of each turn
    a candidate repeats, [B, K, TURNS].
    """
    batch, count, length = candidates.shape
    asked, answered = contexts.flatten(1), candidates.flatten(1)

    def by_turn(pairwise: Tensor) -> Tensor:  # [B, TURNS * L, K * L] -> [B, TURNS, L, K * L]
        return pairwise.reshape(batch, TURNS, -1, count * length)

    unit = F.normalize(words.vectors)
    cosine = by_turn(F.embedding(asked, unit) @ F.embedding(answered, unit).transpose(1, 2))
    present = (contexts > 0)[..., None].to(cosine.dtype)
    rarity = words.rarity[contexts][..., None].to(cosine.dtype) * present
    same = by_turn((words.stems[asked][:, :, None] == words.stems[answered][:, None]).to(cosine.dtype)) * present
    weighted = cosine * rarity
    same_pair = F.pad((same[:, :, 1:, 1:] * same[:, :, :-1, :-1]).amax(2), (1, 0))
    found = [
        cosine.amax(2),
        weighted.amax(2),
        weighted.sum(2) * present.sum(2).clamp(min=1).rsqrt(),
        same.amax(2),
        same_pair,
    ]

    repeated = same.reshape(batch, TURNS, -1, count, length).amax(4)
    covered = (repeated * rarity * rarity).sum(2) / (rarity * rarity).sum(2).clamp(min=0.1)
    return torch.cat(found, 1).transpose(1, 2).reshape(batch, count, length, -1), covered.transpose(1, 2)

"""Both taggers' network: convolutions over word forms, which are encoded once and cached.

The accurate one is wider, and is an adapter: it also reads a frozen transformer's states.
"""

import torch
from torch import nn

from beam_xel.tagging.encoder import ENCODED_WIDTH
from beam_xel.tagging.features import NGRAM_BITS, ROLES_SIZE, SHAPE_SIZE, WordFeatures
from beam_xel.tagging.labels import BASIC_KINDS, Kind, Kinds, label_count
from beam_xel.vectors.space import DIMENSIONS

DILATIONS = (1, 2, 4, 1, 2)
GAP = max(DILATIONS)  # This many blanks hide one text from the next.
REACH = sum(DILATIONS)  # How far a token sees on each side.


class TaggerNetwork(nn.Module):
    def __init__(self, accurate: bool = False, kinds: Kinds = BASIC_KINDS) -> None:
        super().__init__()
        self.accurate, self.kinds = accurate, kinds
        self.width = width = 256 if accurate else 160
        # The transformer knows spelling already.
        self.ngrams = nn.EmbeddingBag(1 << NGRAM_BITS, 8 if accurate else 48, mode="mean")
        self.word = nn.Sequential(
            nn.Linear(DIMENSIONS + self.ngrams.embedding_dim + SHAPE_SIZE + ROLES_SIZE, 320),
            nn.ReLU(),
            nn.Linear(320, width),
        )
        if accurate:
            self.adapter = nn.Conv2d(ENCODED_WIDTH, width, 1)
            # A few of the transformer's dimensions are huge, and would drown the others.
            self.centre = nn.Buffer(torch.zeros(ENCODED_WIDTH))
            self.spread = nn.Buffer(torch.ones(ENCODED_WIDTH))
        self.attached = nn.Parameter(torch.zeros(width))
        self.layers = nn.ModuleList(
            nn.Conv2d(width, width, (1, 3), padding=(0, step), dilation=step) for step in DILATIONS
        )
        self.output = nn.Linear(width, label_count(kinds))
        self.ngrams.weight.data *= 0.1
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def with_kinds(self, kinds: Kinds) -> "TaggerNetwork":
        """A copy for more kinds. Each new one starts as a less likely twin of its basic type."""
        twins = [Kind("ORG" if kind.type == "MISC" else kind.type) for kind in kinds]
        known = torch.tensor([kind in self.kinds for kind in kinds])
        sources = [
            self.kinds.index(k if k in self.kinds else t) for k, t in zip(kinds, twins, strict=True)
        ]
        rows = [0, *(1 + 4 * source + part for source in sources for part in range(4))]
        weights = self.state_dict()
        for name in ("output.weight", "output.bias"):
            weights[name] = weights[name][rows]
        weights["output.bias"][1:] -= ~known.repeat_interleave(4) * 1.0
        network = TaggerNetwork(self.accurate, kinds)
        network.load_state_dict(weights)
        return network.eval()

    def word_inputs(self, words: WordFeatures) -> torch.Tensor:
        """What `word` encodes."""
        spelling = self.ngrams(words.ngrams, words.ngram_starts)
        if self.training:
            # Hiding views of a word teaches the network to use the others, and the context.
            # Spelling goes most often, since it lets the network learn names by heart.
            kept = torch.rand(3, len(spelling), 1) > torch.tensor([0.35, 0.2, 0.15])[:, None, None]
            spelling = spelling * kept[0]
            words = words._replace(vectors=words.vectors * kept[1], roles=words.roles * kept[2])
        # Unit vectors have small entries: bring them to the scale of the other features.
        return torch.cat([words.vectors * 4, spelling * 4, words.shapes, words.roles], 1)

    def adapt(self, encoded: torch.Tensor) -> torch.Tensor:
        """What the transformer's states add to those of the tokens' forms."""
        return _convolve(self.adapter, self._drop((encoded - self.centre) / self.spread, 0.3))

    def forward(
        self, states: torch.Tensor, attached: torch.Tensor, present: torch.Tensor
    ) -> torch.Tensor:
        """Label scores for a row of encoded tokens. `present` is 0 at the blanks between texts."""
        states = torch.addr(states, attached, self.attached)
        for layer in self.layers:
            states = states + _convolve(layer, self._drop(states * present[:, None])).relu_()
        return self.output(states)

    def _drop(self, states: torch.Tensor, rate: float = 0.25) -> torch.Tensor:
        """Dropout with one mask for every 16 tokens; a mask each would double training time."""
        if not self.training:
            return states
        masks = nn.functional.dropout(states.new_ones(len(states) // 16 + 1, states.shape[1]), rate)
        return states * masks.repeat_interleave(16, dim=0)[: len(states)]


def _convolve(layer: nn.Module, row: torch.Tensor) -> torch.Tensor:
    """As a picture one pixel high with its channels last: the CPU's fastest convolution."""
    return layer(row[None, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).view(len(row), -1)

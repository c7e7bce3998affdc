"""Finds the names in a batch of tokens."""

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from beam_xel.arrays import Floats
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.row_cache import RowCache
from beam_xel.tagging.encoder import has_bfloat16
from beam_xel.tagging.features import describe_words
from beam_xel.tagging.labels import Spans, decode_spans
from beam_xel.tagging.network import GAP, REACH, TaggerNetwork
from beam_xel.tokens import Tokens
from beam_xel.vectors.lexicon import CACHED_WORDS, Lexicon

# Products are compiled for each size that they meet, and round differently. So they meet one.
_CHUNK = 1024

Encode = Callable[[Sequence[str], Tokens], Iterable[torch.Tensor]]


class Layout(NamedTuple):
    """A batch's tokens in one row, with blanks between the texts."""

    forms: torch.Tensor
    attached: torch.Tensor
    present: torch.Tensor
    places: torch.Tensor  # of the tokens in that row
    token_at: torch.Tensor  # each place in that row; any at a blank


def lay_out(tokens: Tokens) -> Layout:
    places = REACH + np.arange(len(tokens)) + GAP * tokens.texts
    size = (places.max(initial=0) // _CHUNK + 1) * _CHUNK + 2 * REACH
    token_at, flags = np.zeros(size, np.intp), np.zeros((2, size), np.float32)
    token_at[places], flags[0, places], flags[1, places] = (
        np.arange(len(tokens)),
        tokens.attached,
        1,
    )
    return Layout(*map(torch.from_numpy, (tokens.forms[token_at], *flags, places, token_at)))


class Tagger:
    def __init__(
        self,
        network: TaggerNetwork,
        lexicon: Lexicon,
        kb: KnowledgeBase,
        encoder: Encode | None = None,
    ) -> None:
        """An accurate network needs the transformer's `encoder`."""
        self._network, self._lexicon, self._kb = network, lexicon, kb
        # The layers take half the time in 16 bits, where the processor has them.
        self._precision = torch.bfloat16 if has_bfloat16() else torch.float32
        self._layers = copy.deepcopy(network, {id(network.ngrams): None}).to(self._precision)
        self._encoder = encoder if network.accurate else None
        self._encode = RowCache(self._encode_new, CACHED_WORDS)

    def tag(self, texts: Sequence[str], tokens: Tokens, eagerness: float = 0) -> Spans:
        return self.decode(self.score(texts, tokens), tokens, eagerness)

    def decode(self, scores: Floats, tokens: Tokens, eagerness: float = 0) -> Spans:
        return decode_spans(scores, tokens.texts, eagerness, self._network.kinds)

    @torch.inference_mode()
    def score(self, texts: Sequence[str], tokens: Tokens) -> Floats:
        """Each token's log probability of each label."""
        words = torch.from_numpy(self._encode(tokens.vocabulary)[0]).view(self._precision)
        adapted = None
        if self._encoder:
            parts = self._encoder(texts, tokens)
            adapted = torch.cat([_in_chunks(self._network.adapt, part) for part in parts])
        forms, attached, present, places, token_at = lay_out(tokens)
        scores = []
        for start in range(0, len(forms) - 2 * REACH, _CHUNK):
            seen = slice(start, start + _CHUNK + 2 * REACH)
            states = words.index_select(0, forms[seen])
            if adapted is not None:
                states += adapted[token_at[seen]]
            inputs = (own.to(self._precision) for own in (states, attached[seen], present[seen]))
            scores.append(self._layers(*inputs)[REACH:-REACH])
        token_scores = torch.cat(scores).index_select(0, places - REACH).float()
        if "\n" in tokens.vocabulary:  # No name holds a paragraph break.
            token_scores[tokens.forms == tokens.vocabulary.index("\n"), 0] = 1e3
        return token_scores.log_softmax(1).numpy()

    def _encode_new(self, words: list[str]) -> tuple[np.ndarray]:
        """As bytes, since NumPy has no bfloat16."""
        inputs = self._network.word_inputs(describe_words(words, self._lexicon, self._kb))
        return (
            _in_chunks(self._layers.word, inputs.to(self._precision)).view(torch.uint8).numpy(),
        )


def _in_chunks(layer: Callable[[torch.Tensor], torch.Tensor], rows: torch.Tensor) -> torch.Tensor:
    padded = torch.nn.functional.pad(rows, (0, 0, 0, -len(rows) % _CHUNK))
    return torch.cat([layer(chunk) for chunk in padded.split(_CHUNK)])[: len(rows)]

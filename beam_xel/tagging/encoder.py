"""The accurate tagger's view of each token in its sentence, from a frozen transformer."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import torch

from beam_xel.arrays import Integers, places_in_runs, spread, starts_of
from beam_xel.errors import BeamXelError, missing_extra
from beam_xel.tokens import Tokens, tokenize

BASE_MODEL = "FacebookAI/xlm-roberta-base"
# The layers above these serve the transformer's own task, and tell less about names.
_LAYERS = (6, 10)
ENCODED_WIDTH = 768 * len(_LAYERS)
_WINDOW = 222  # subwords, and a margin on each side that is read but not kept
_MARGIN = 16
_TOKENS_A_PART = 8000
_SUBWORDS_A_BATCH = 1024
_LENGTH_STEP = 16  # Products are compiled for each size that they meet, so they meet few.
_CAPITALS = re.compile(r"(?<=[A-ZÀ-ÞА-ЯČĆŠŽ])[A-ZÀ-ÞА-ЯČĆŠŽ]{3,}")


class _Window(NamedTuple):
    subwords: list[int]
    kept: slice
    place: int  # of the first kept subword, among all the texts'


class Encoder:
    def __init__(self, device: str | None = None) -> None:
        try:
            import transformers
        except ModuleNotFoundError as error:
            raise missing_extra("This model needs transformers", "accurate") from error
        # It would report each layer that is left out.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._device = checked_device(device)
        halved = self._device.type == "cuda" or has_bfloat16()
        source = os.environ.get("BEAM_XEL_BASE_MODEL", BASE_MODEL)
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(source)
            self._model = transformers.XLMRobertaModel.from_pretrained(
                source,
                num_hidden_layers=max(_LAYERS),
                add_pooling_layer=False,
                dtype=torch.bfloat16 if halved else torch.float32,
            )
        except (OSError, ValueError) as error:
            raise BeamXelError(
                f"Can't load {source}. Connect to the model hub once (1.1 GB), or set "
                f"BEAM_XEL_BASE_MODEL to a folder with a copy of {BASE_MODEL}."
            ) from error
        torch.nn.Module.to(self._model, self._device).eval()

    def __call__(self, texts: Sequence[str], tokens: Tokens) -> Iterator[torch.Tensor]:
        """For each token, the mean state of its subwords in each layer. In parts, for memory."""
        firsts = np.flatnonzero(places_in_runs(tokens.texts) % _TOKENS_A_PART == 0)
        lasts = np.append(firsts[1:], len(tokens))[: len(firsts)] - 1
        ranges = tokens.texts[firsts], tokens.starts[firsts], tokens.ends[lasts]
        pieces = [texts[text][start:end] for text, start, end in zip(*ranges, strict=True)]
        for _, part in groupby(zip(firsts // _TOKENS_A_PART, pieces, strict=True), itemgetter(0)):
            yield self._encode([piece for _, piece in part])

    @torch.no_grad()
    def _encode(self, texts: list[str]) -> torch.Tensor:
        tokens = tokenize(texts)
        # Words in capitals fall apart into letters. The tagger sees their shape anyway.
        calm = [_CAPITALS.sub(lambda word: word[0].lower(), text) for text in texts]
        split = self._tokenizer(calm, add_special_tokens=False, return_offsets_mapping=True)
        states = self._read(split["input_ids"])
        spans = [
            ((text << 32) + start, (text << 32) + end)
            for text, offsets in enumerate(split["offset_mapping"])
            for start, end in offsets
        ]
        starts, ends = np.array(spans, np.intp).reshape(-1, 2).T
        firsts = np.searchsorted(ends, (tokens.texts << 32) + tokens.starts, "right")
        stops = np.searchsorted(starts, (tokens.texts << 32) + tokens.ends)
        return _means(states, firsts, np.maximum(stops - firsts, 0))

    def _read(self, texts: list[list[int]]) -> torch.Tensor:
        states = torch.empty(sum(map(len, texts)), ENCODED_WIDTH, dtype=torch.bfloat16)
        by_length: dict[int, list[_Window]] = {}
        for window in self._windows(texts):
            length = -(-len(window.subwords) // _LENGTH_STEP) * _LENGTH_STEP
            by_length.setdefault(length, []).append(window)
        blank = self._tokenizer.pad_token_id
        for length, windows in by_length.items():
            for start in range(0, len(windows), count := _SUBWORDS_A_BATCH // length):
                batch = windows[start : start + count]
                rows = [w.subwords + [blank] * (length - len(w.subwords)) for w in batch]
                ids = torch.tensor(rows, device=self._device)
                layers = self._model(ids, ids != blank, output_hidden_states=True).hidden_states
                read = torch.cat([layers[layer] for layer in _LAYERS], -1).cpu()
                for row, (_, kept, place) in zip(read, batch, strict=True):
                    states[place : place + kept.stop - kept.start] = row[kept]
        return states

    def _windows(self, texts: list[list[int]]) -> Iterator[_Window]:
        opening, closing, done = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id, 0
        for subwords in texts:
            for start in range(0, len(subwords), _WINDOW):
                before, count = min(start, _MARGIN), min(_WINDOW, len(subwords) - start)
                read = [opening, *subwords[start - before : start + count + _MARGIN], closing]
                yield _Window(read, slice(1 + before, 1 + before + count), done + start)
            done += len(subwords)


def has_bfloat16() -> bool:
    """Whether the processor multiplies 16-bit floats itself, which is three times as fast."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _means(states: torch.Tensor, firsts: Integers, counts: Integers) -> torch.Tensor:
    members = torch.from_numpy(spread(firsts, counts)[0])
    starts = torch.from_numpy(starts_of(counts))
    return torch.nn.functional.embedding_bag(members, states, starts, mode="mean")


def checked_device(name: str | None) -> torch.device:
    try:
        return torch.zeros(1, device=name or "cpu").device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise BeamXelError(
            f"The device {name} is not available. Give `cpu`, or `cuda` with a GPU build of torch."
        ) from error

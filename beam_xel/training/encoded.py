"""Keeps the frozen transformer's states, so that training reads each text through it once."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from beam_xel.progress import progress_bar
from beam_xel.tagging.encoder import Encoder
from beam_xel.tokens import Tokens, tokenize

_TEXTS_A_FILE = 200


class KeptStates:
    """Stands in for the encoder. With a folder, a run that was stopped goes on where it was."""

    def __init__(self, device: str | None = None, folder: Path | None = None) -> None:
        self._encoder, self._folder = Encoder(device), folder
        self._states: dict[str, torch.Tensor] = {}
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            for path in folder.glob("states-*.safetensors"):
                self._states |= load_file(path)

    def __call__(self, texts: Sequence[str], _: Tokens) -> list[torch.Tensor]:
        self.prepare(texts)
        return [torch.cat([self._states[_key(text)] for text in texts])]

    def prepare(self, texts: Sequence[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if _key(text) not in self._states]
        starts = range(0, len(new), _TEXTS_A_FILE)
        for start in progress_bar(starts, desc="Encoding") if len(starts) > 1 else starts:
            batch = new[start : start + _TEXTS_A_FILE]
            tokens = tokenize(batch)
            counts = np.bincount(tokens.texts, minlength=len(batch)).tolist()
            rows = torch.cat([*self._encoder(batch, tokens)]).split(counts)
            states = {_key(text): own.clone() for text, own in zip(batch, rows, strict=True)}
            if self._folder:
                path = self._folder / f"states-{_key(batch[0])}.safetensors"
                save_file(states, draft := path.with_suffix(".draft"))
                states = load_file(draft.replace(path))  # mapped, so memory can let it go
            self._states |= states


def _key(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]

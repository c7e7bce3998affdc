"""The sentence encoder that the word space is distilled from."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from beam_xel.progress import progress_bar

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_BATCH = 256


def split_words(words: Sequence[str]) -> list[list[int]]:
    return AutoTokenizer.from_pretrained(TEACHER)(list(words))["input_ids"]


@torch.inference_mode()
def encode_words(words: Sequence[str]) -> NDArray[np.float16]:
    """The teacher's unit vector for each word, read as a sentence of its own."""
    pieces = split_words(words)
    model = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16).eval()
    lengths = np.array([len(word) for word in pieces])
    vectors = np.empty((len(words), model.config.hidden_size), np.float16)
    with progress_bar(total=len(words), desc="Encoding", unit="word") as progress:
        # Batches of one length need no padding.
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
                states = model(torch.tensor([pieces[row] for row in batch])).last_hidden_state
                vectors[batch] = torch.nn.functional.normalize(states.float().mean(1)).numpy()
                progress.update(len(batch))
    return vectors

"""The frozen transformer, from the model hub."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from beam_xel.annotator import Annotator
from beam_xel.errors import BeamXelError
from beam_xel.tagging import encoder as module
from beam_xel.tagging.encoder import Encoder
from beam_xel.tokens import tokenize


@pytest.fixture(scope="module")
def encode():
    encoder = Encoder()
    return lambda texts: torch.cat([*encoder(texts, tokenize(texts))]).float()


@settings(max_examples=15)
@given(st.lists(st.text(st.characters(exclude_categories=()), max_size=30), max_size=3))
def test_any_text_gives_a_row_for_each_token(encode, texts):
    states = encode([*texts, "İSTANBUL ſah"])
    assert len(states) == len(tokenize(texts)) + 2
    assert states.isfinite().all()
    assert states[-2:].any(1).all()


def test_windows_and_parts_keep_each_token_in_its_place(encode, monkeypatch):
    monkeypatch.setattr(module, "_TOKENS_A_PART", 300)
    words = ["It", "rained", "in", "Kristiinankaupunki", "."]
    states = encode(["A note.", " ".join(words * 100)])[3:]
    means = states.view(100, 5, -1).mean(0)
    assert torch.cdist(states, means).argmin(1).tolist() == list(range(5)) * 100


def test_a_missing_device_or_base_model_is_named(tmp_path, monkeypatch):
    with pytest.raises(BeamXelError, match="device cuda:7 is not available"):
        Annotator.load("accurate", device="cuda:7")
    monkeypatch.setenv("BEAM_XEL_BASE_MODEL", str(tmp_path))
    with pytest.raises(BeamXelError, match="BEAM_XEL_BASE_MODEL"):
        Annotator.load("accurate")

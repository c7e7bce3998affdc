"""Trains either tagger from nothing."""

import logging
import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from beam_xel.document import Article
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.tagging.encoder import has_bfloat16
from beam_xel.tagging.features import describe_words
from beam_xel.tagging.labels import encode_labels, given_spans
from beam_xel.tagging.network import TaggerNetwork
from beam_xel.tagging.tagger import Encode, lay_out
from beam_xel.tokens import tokenize
from beam_xel.training.augmentation import Augmenter
from beam_xel.training.corpora import CONVENTIONS, NEWSPAPER, Corpus
from beam_xel.training.encoded import KeptStates
from beam_xel.vectors.lexicon import Lexicon, open_lexicon
from beam_xel.vectors.space import bundled_space

_TEXTS_A_STEP = 40
log = logging.getLogger(__name__)


def train_tagger(
    corpora: Sequence[Corpus],
    kbs: Sequence[KnowledgeBase],
    epochs: int,
    encoder: KeptStates | None = None,
) -> TaggerNetwork:
    """With an encoder, the accurate one. It sees the same texts in every epoch, to save time.

    Steps take turns with the knowledge bases, so that the weights depend on none.
    """
    torch.manual_seed(0)
    rng = random.Random(0)
    augmenter = Augmenter(corpora, kbs[0], gentle=bool(encoder))
    lexicon = open_lexicon(bundled_space())
    network = TaggerNetwork(accurate=bool(encoder))
    if encoder:
        texts = augmenter.epoch(0)
        encoder.prepare([article.text for article, _ in texts])
        sample = [article.text for article, _ in texts[:: len(texts) // 500 + 1]]
        (states,) = encoder(sample, tokenize(sample))
        network.spread[:], network.centre[:] = torch.std_mean(states, 0)
    conventions = nn.Embedding(len(CONVENTIONS), network.width, padding_idx=NEWSPAPER)
    conventions.weight.data.zero_()
    parameters = [*network.parameters(), *conventions.parameters()]
    optimiser = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0.1, fused=True)
    rate = 1.5e-3 if encoder else 3e-3
    for epoch in range(epochs):
        texts, losses = texts if encoder else augmenter.epoch(epoch), []
        rng.shuffle(texts)
        for start in range(0, len(texts), _TEXTS_A_STEP):
            progress = (epoch + start / len(texts)) / epochs
            optimiser.param_groups[0]["lr"] = rate * min(0.05 + progress * 30, 1 - progress)
            articles, own = zip(*texts[start : start + _TEXTS_A_STEP], strict=True)
            offsets = conventions(torch.tensor(own))
            loss = tagging_loss(network, articles, lexicon, rng.choice(kbs), encoder, offsets)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        log.info("Tagger epoch %d of %d: loss %.4f", epoch + 1, epochs, np.mean(losses))
    return network.eval()


def tagging_loss(
    network: TaggerNetwork,
    articles: Sequence[Article],
    lexicon: Lexicon,
    kb: KnowledgeBase,
    encoder: Encode | None,
    offsets: torch.Tensor | None = None,
) -> torch.Tensor:
    """`offsets` has a row for each article, which is added to its tokens' states."""
    texts = [article.text for article in articles]
    tokens = tokenize(texts)
    labels = encode_labels(given_spans(tokens, articles, network.kinds), len(tokens))
    words = describe_words(tokens.vocabulary, lexicon, kb)
    forms, attached, present, places, token_at = lay_out(tokens)
    with torch.autocast("cpu", enabled=has_bfloat16()):
        states = nn.functional.embedding(forms, network.word(network.word_inputs(words)).float())
        if offsets is not None:
            states = states + nn.functional.embedding(torch.tensor(tokens.texts)[token_at], offsets)
        if encoder:
            states = states + network.adapt(torch.cat([*encoder(texts, tokens)])[token_at])
        scores = network(states, attached, present).index_select(0, places)
    return nn.functional.cross_entropy(scores.float(), torch.from_numpy(labels))

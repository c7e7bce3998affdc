"""Adapts a trained model to annotated documents: the paper's transfer step."""

import copy
import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from beam_xel.annotator import Annotator
from beam_xel.document import Article, Document
from beam_xel.errors import BeamXelError
from beam_xel.evaluation.annotated import has_types
from beam_xel.evaluation.disambiguation import with_guessed_types
from beam_xel.evaluation.measures import linking_measures, predict
from beam_xel.evaluation.noise import damage_article
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.language import detect_languages
from beam_xel.linking.memory import Link, links_in, with_links
from beam_xel.linking.network import LinkerNetwork
from beam_xel.model import Model, check_same_space
from beam_xel.tagging.labels import Spans, given_spans, kinds_in
from beam_xel.tagging.network import TaggerNetwork
from beam_xel.tagging.tagger import Encode, Tagger
from beam_xel.tokens import tokenize
from beam_xel.training.link_examples import ExampleMaker, Variation
from beam_xel.training.linker import descend, linking_loss
from beam_xel.training.pieces import cut_at_sentences
from beam_xel.training.tagger import tagging_loss
from beam_xel.vectors.lexicon import open_lexicon
from beam_xel.vectors.space import bundled_space

_HELD_OUT_EVERY = 10
_FEWEST_MENTIONS = 20
_PIECE_CHARACTERS = 1000
_PIECES_A_STEP = 5
_STEPS_A_CHECK = 40
_FAST_RATE, _ACCURATE_RATE, _LINKER_RATE = 1e-3, 4e-4, 1e-3
_MOST_EPOCHS = 25
_PATIENCE = 5
log = logging.getLogger(__name__)


def hold_out(documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """Documents to learn from, and a tenth to judge by. A few long ones are first cut up."""
    # A document that is given twice would be judged after it was learned.
    documents = list({(d.key, d.articles[0].text): d for d in documents}.values())
    mentions = sum(len(article.mentions) for d in documents for article in d.articles)
    parts = [
        replace(document, articles=(replace(article, language=language),))
        for document in documents
        for article, language in zip(document.articles, detect_languages(document), strict=True)
    ]
    longest = max(sum(len(part.articles[0].text) for part in parts) // (2 * _HELD_OUT_EVERY), 50)
    characters = min(longest, _PIECE_CHARACTERS)
    parts = [
        replace(part, articles=(piece,))
        for part in parts
        for piece in cut_at_sentences(part.articles[0], characters, longest // characters)
    ]
    random.Random(0).shuffle(parts)
    parts.sort(key=lambda part: not part.articles[0].mentions)
    held_out = parts[::_HELD_OUT_EVERY]
    del parts[::_HELD_OUT_EVERY]
    if mentions < _FEWEST_MENTIONS or not parts:
        raise BeamXelError(
            f"The files mark {mentions} names. Tuning needs at least {_FEWEST_MENTIONS}, "
            "and gains most from a few thousand."
        )
    return parts, held_out


def tune_model(
    model: Model,
    documents: Sequence[Document],
    held_out: Sequence[Document],
    kb: KnowledgeBase,
    encoder: Encode | None,
) -> Model:
    """Files without types leave the tagger as it is, and files without links the linker."""
    check_same_space(model.space_hash, kb)
    if has_types([*documents, *held_out]):
        model = replace(model, tagger=tune_tagger(model.tagger, documents, held_out, kb, encoder))
    else:
        tag = Annotator(model, kb, None, encoder).annotate
        documents, held_out = (with_guessed_types(d, tag(d), kb) for d in (documents, held_out))
    return tune_links(model, documents, held_out, kb)


def tune_links(
    model: Model, documents: Sequence[Document], held_out: Sequence[Document], kb: KnowledgeBase
) -> Model:
    if not _has_links(documents):
        return model
    # An earlier tuning's copies of the held-out links go too, until `remembering`.
    judged = range(len(documents), len(documents) + len(held_out))
    links = with_links(model.links, [*documents, *held_out])
    links = [link for link in links if link.document not in judged]
    return replace(
        model, linker=tune_linker(model.linker, links, documents, held_out, kb), links=links
    )


def remembering(model: Model, held_out: Sequence[Document]) -> Model:
    """With the held-out links too. NIL alone says no more than a file without links."""
    if not _has_links(held_out):
        return model
    moved = (link._replace(document=link.document + len(held_out)) for link in model.links)
    return replace(model, links=[*links_in(held_out), *moved])


def held_out_measures(annotator: Annotator, held_out: Sequence[Document]) -> dict[str, float | str]:
    """Text whose names have neither links nor NIL counts for recognition alone."""

    def measure(documents: Sequence[Document]) -> dict[str, float | str]:
        return linking_measures(documents, predict(annotator, documents), own_types=True)

    row = measure(held_out)
    linked = [
        document
        for document in held_out
        if max((m.confidence for m in document.articles[0].mentions), default=1)
    ]
    return measure(linked) | {"NER F1": row["NER F1"]} if _has_links(linked) else row


def _has_links(documents: Sequence[Document]) -> bool:
    return any(m.entity for d in documents for article in d.articles for m in article.mentions)


def tune_tagger(
    network: TaggerNetwork,
    documents: Sequence[Document],
    held_out: Sequence[Document],
    kb: KnowledgeBase,
    encoder: Encode | None,
) -> TaggerNetwork:
    torch.manual_seed(0)
    rng, lexicon = random.Random(0), open_lexicon(bundled_space())
    pieces, judged = tagger_pieces(documents), tagger_pieces(held_out)
    network = network.with_kinds(kinds_in(pieces + judged, network.kinds)).train()
    # A running average of the weights is steadier than any one step's, and is what is kept.
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.9)).eval()
    rate = _ACCURATE_RATE if network.accurate else _FAST_RATE
    optimiser = torch.optim.AdamW(network.parameters(), rate, (0.9, 0.98), fused=True)
    texts = [piece.text for piece in judged]
    tokens = tokenize(texts)
    gold = _as_set(given_spans(tokens, judged, network.kinds))
    stopping = _EarlyStopping(tolerance=0.004)
    while stopping.goes_on():
        # However little text there is, an epoch takes enough steps to move the average.
        for step in range(max(len(pieces) // _PIECES_A_STEP, _STEPS_A_CHECK)):
            batch = rng.sample(pieces, min(_PIECES_A_STEP, len(pieces)))
            if not encoder:  # New damage would send the text through the transformer again.
                batch = [damage_article(p, rng.choice((0, 0.01, 0.03)), rng) for p in batch]
            descend(optimiser, tagging_loss(network, batch, lexicon, kb, encoder))
            if step % 8 == 7:
                average.update_parameters(network)
        found = _as_set(
            Tagger(cast(TaggerNetwork, average.module), lexicon, kb, encoder).tag(texts, tokens)
        )
        score = 2 * len(found & gold) / max(len(found) + len(gold), 1)
        log.info("Tagger epoch %d: held-out F1 %.3f", stopping.note(score, average.module), score)
    network.load_state_dict(stopping.best_weights)
    return network.eval()


def tagger_pieces(documents: Sequence[Document]) -> list[Article]:
    articles = (article for document in documents for article in document.articles)
    return [piece for own in articles for piece in cut_at_sentences(own, _PIECE_CHARACTERS)]


def tune_linker(
    network: LinkerNetwork,
    links: Sequence[Link],
    documents: Sequence[Document],
    held_out: Sequence[Document],
    kb: KnowledgeBase,
) -> LinkerNetwork:
    """The weights learn how far to trust remembered links, with each document's own forgotten."""
    torch.manual_seed(0)
    rng, make = random.Random(0), ExampleMaker(kb)
    rounds = [Variation(noise, remembered=links) for noise in (0, 0.01)]
    examples = [batch for variation in rounds for batch in make(documents, variation, rng)]
    judged = list(make(held_out, Variation(remembered=links, unseen=True), rng))
    network, stopping = copy.deepcopy(network), _EarlyStopping(tolerance=0, patience=2)
    optimiser = torch.optim.Adam(network.parameters(), _LINKER_RATE, fused=True)
    while True:
        with torch.no_grad():
            loss = sum(linking_loss(network, batch).item() for batch in judged)
        log.info("Linker epoch %d: held-out loss %.3f", stopping.note(-loss, network) - 1, loss)
        if not (stopping.goes_on() and judged):
            break
        for batch in rng.sample(examples, len(examples)):
            descend(optimiser, linking_loss(network, batch))
    network.load_state_dict(stopping.best_weights)
    return network


def _as_set(spans: Spans) -> set[tuple[int, ...]]:
    return set(zip(spans.firsts.tolist(), spans.stops.tolist(), spans.types.tolist(), strict=True))


class _EarlyStopping:
    """Keeps the latest weights within `tolerance` of the best, since few names judge them."""

    def __init__(self, tolerance: float, patience: int = _PATIENCE) -> None:
        self._tolerance, self._patience = tolerance, patience
        self._scores: list[float] = []
        self.best_weights: dict[str, torch.Tensor] = {}

    def note(self, score: float, network: torch.nn.Module) -> int:
        """Returns how many scores there have been."""
        self._scores.append(score)
        if score >= max(self._scores) - self._tolerance:
            self.best_weights = copy.deepcopy(network.state_dict())
        return len(self._scores)

    def goes_on(self) -> bool:
        scores = self._scores
        since_best = len(scores) - 1 - scores.index(max(scores)) if scores else 0
        return len(scores) < _MOST_EPOCHS and since_best < self._patience

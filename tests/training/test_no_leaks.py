"""Nothing is judged by a model that learned it, and silence about a link teaches nothing."""

import random
from dataclasses import replace

import pytest
import torch

from beam_xel.annotator import Annotator
from beam_xel.evaluation.marked import read_marked
from beam_xel.evaluation.splits import REPORTED
from beam_xel.kb.starter import open_kb
from beam_xel.linking.memory import links_in
from beam_xel.model import Model, model_folder
from beam_xel.training import cross_validation
from beam_xel.training.link_examples import ExampleMaker, Variation
from beam_xel.training.tuning import _EarlyStopping, held_out_measures, hold_out, remembering


def voyage(place, link):
    return read_marked(f"The steamer sailed yesterday for [LOC {place}|{link}] with coals.", "en")


def unlinked(document, confidence):
    (article,) = document.articles
    mentions = tuple(replace(m, entity=None, confidence=confidence) for m in article.mentions)
    return replace(document, articles=(replace(article, mentions=mentions),))


@pytest.mark.parametrize("split", REPORTED, ids="-".join)
def test_each_dev_document_is_judged_once_and_never_by_a_model_tuned_on_it(split, monkeypatch):
    def read_splits(_, splits):
        return {" ".join(own): [(*own, at) for at in range(10)] for own in splits}

    monkeypatch.setattr(cross_validation, "read_splits", read_splits)
    folds = list(cross_validation._folds(None, *split))
    assert sorted(d for _, judged in folds for d in judged) == [(*split, at) for at in range(10)]
    for training, judged in folds:
        assert training
        assert set(training).isdisjoint(judged)


def test_a_document_that_is_given_twice_is_not_in_both_parts():
    documents = [voyage(f"Pier {number}", "Q1055") for number in range(40)]
    keys = [document.key for part in hold_out(documents * 2) for document in part]
    assert sorted(keys) == sorted(document.key for document in documents)


def test_a_training_document_cannot_recall_its_own_answer():
    make, document = ExampleMaker(open_kb(None)), voyage("Hamburg", "Q999999999")

    def is_offered(*remembered):
        (batch,) = make([document], Variation(remembered=links_in(remembered)), random.Random(0))
        return batch.right.any()

    assert not is_offered(document)
    assert is_offered(document, document)


@pytest.mark.parametrize(("confidence", "weight"), [(0, 0), (1, 1)], ids=["silent", "NIL"])
def test_only_a_stated_nil_teaches_the_linker(confidence, weight):
    document = unlinked(voyage("Hamburg", "Q1055"), confidence)
    variation = Variation(remembered=links_in([voyage("Lisbon", "Q597")]), unseen=True)
    (batch,) = ExampleMaker(open_kb(None))([document], variation, random.Random(0))
    assert batch.weights.tolist() == [weight]


def test_text_without_links_is_not_scored_as_nil():
    held_out = [voyage("Hamburg", "Q1055"), unlinked(voyage("Lisbon", "Q597"), 0)]
    assert set(held_out_measures(Annotator.load(), held_out).values()) == {1}


def test_nil_alone_is_not_remembered():
    model = Model.load(model_folder(None))
    assert not remembering(model, [unlinked(voyage("Hamburg", "Q1055"), 1)]).links


def test_early_stopping_keeps_the_last_good_weights():
    network, stopping = torch.nn.Linear(1, 1), _EarlyStopping(tolerance=0.01, patience=3)
    for epoch, score in enumerate([0.5, 0.8, 0.795, 0.7, 0.6]):
        assert stopping.goes_on()
        network.bias.data.fill_(epoch)
        stopping.note(score, network)
    assert not stopping.goes_on()
    assert stopping.best_weights["bias"] == 2

from dataclasses import replace
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from beam_xel.document import Article, Document, Mention
from beam_xel.evaluation import splits
from beam_xel.evaluation.pairing import Pairing
from beam_xel.evaluation.scores import Score, linking, recognition


def documents(*mentions):
    return [Document("d", "c", (Article("a", "", mentions=mentions),))]


GOLD = documents(Mention(0, 5, "LOC", "Q1"), Mention(10, 20, "PER"), Mention(30, 35, "LOC", "Q2"))
FOUND = documents(
    Mention(0, 5, "LOC", "Q9"),
    Mention(12, 20, "PER"),
    Mention(30, 32, "LOC", "Q2"),
    Mention(33, 35, "LOC", "Q2"),
    Mention(40, 45, "ORG"),
)


def test_recognition_is_strict():
    assert recognition(GOLD, FOUND) == Score(correct=1, predicted=4, gold=3)


def test_a_gold_link_is_found_once_by_overlap():
    assert linking(GOLD, FOUND, with_nil=True) == Score(correct=2, predicted=4, gold=3)
    links = linking(GOLD, FOUND, with_nil=False)
    assert (links.precision, links.recall, links.f1) == (1 / 3, 1 / 2, 0.4)


def test_no_file_serves_two_purposes():
    files = [*splits.TRAINING, *splits.VALIDATION, *splits.REPORTED]
    assert len(set(files)) == len(files)


def test_own_types_scores_every_mention_by_its_sets_name():
    house, day = Mention(0, 5, "LOC", "Q1", tag="BUILDING"), Mention(6, 9, "MISC", tag="time")
    gold = documents(house, day, Mention(10, 15, "LOC", "Q2"))
    found = documents(replace(house, tag=None), replace(day, tag="TIME"), Mention(20, 25, "PER"))
    assert recognition(gold, found) == Score(correct=1, predicted=1, gold=2)
    assert recognition(gold, found, own_types=True) == Score(correct=1, predicted=2, gold=3)
    assert linking(gold, found, True) == Score(correct=1, predicted=1, gold=2)
    assert linking(gold, found, True, own_types=True) == Score(correct=2, predicted=3, gold=3)


@st.composite
def spans(draw):
    cuts = sorted(draw(st.sets(st.integers(0, 14))))
    labelled = ((*ends, draw(st.sampled_from(["A", "B", ""]))) for ends in pairwise(cuts))
    return [(start, end, (label,)) for start, end, label in labelled if label]


@given(spans(), spans())
def test_pairing_agrees_with_trying_every_pair(gold, predicted):
    unpaired, fuzzy = list(gold), 0
    for start, end, labels in predicted:
        if overlapping := [own for own in unpaired if own[0] < end and start < own[1]]:
            unpaired.remove(overlapping[0])
            fuzzy += overlapping[0][2] == labels
    pairing, sizes = Pairing([gold], [predicted]), (len(predicted), len(gold))
    assert pairing.score(strict=False) == Score(fuzzy, *sizes)
    assert pairing.score(strict=True) == Score(len(set(gold) & set(predicted)), *sizes)

"""The published model learns, from context alone, what its prior can't know."""

import random

import pytest

from beam_xel.evaluation.marked import read_marked
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.packing import pack_tables
from beam_xel.kb.tables import write_table
from beam_xel.training.link_examples import ExampleMaker, Variation
from beam_xel.training.paper_linker import train_paper_linker

ABOUT = {"Q1": "harbour ships sea", "Q2": "coal mine pit", "Q3": "harbour sea", "Q4": "coal mine"}
NAMES = {"Q1": "Newton", "Q2": "Newton", "Q3": "Qx", "Q4": "Zx"}
BY_WORDS = ["[LOC Newton|Q1] has a harbour for ships.", "[LOC Newton|Q2] has a mine for coal."]
BY_NEIGHBOURS = ["[LOC Newton|Q1], [LOC Qx|Q3]", "[LOC Newton|Q2], [LOC Zx|Q4]"]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder, facts = tmp_path_factory.mktemp("tables"), {"type": "LOC", "popularity": 50}
    write_table(folder, "entities", ({"id": i, "description": d} | facts for i, d in ABOUT.items()))
    write_table(folder, "names", ({"id": i, "name": n, "is_label": True} for i, n in NAMES.items()))
    pack_tables(folder, folder / "kb")
    return KnowledgeBase(folder / "kb")


@pytest.mark.parametrize(
    ("step", "lines", "is_enough"),
    [
        ("prior", BY_WORDS, False),
        ("local", BY_WORDS, True),
        ("local", BY_NEIGHBOURS, False),
        ("coherence", BY_NEIGHBOURS, True),
    ],
)
def test_each_step_settles_what_the_one_before_cannot(kb, step, lines, is_enough):
    documents = [read_marked(line, "en") for line in lines] * 4
    (batch,) = ExampleMaker(kb)(documents, Variation(), random.Random(0))
    network = train_paper_linker([batch] * 20, step)
    chosen = network.rank(batch.evidence).argmax(1, keepdim=True)
    assert batch.right.gather(1, chosen).all() == is_enough
    if step != "prior":
        assert max(weights.norm() for weights in network.combine.parameters()) <= 1.001

"""What a library's corrections do to the links in a text."""

from dataclasses import replace

import pytest

from beam_xel.annotator import Annotator
from beam_xel.document import Article, Document, Mention
from beam_xel.kb.correcting import add_corrections
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.sheets import read_sheet
from beam_xel.kb.starter import starter_folder
from beam_xel.linking.candidates import find_candidates
from beam_xel.linking.matching import Matcher
from beam_xel.linking.memory import Link
from beam_xel.linking.wording import Name
from beam_xel.model import Model, model_folder
from beam_xel.vectors.lexicon import open_lexicon

TURKU, CHURCHILL, STOCKHOLM, HAMBURG = "Q38511", "Q8016", "Q1754", "Q1055"
ROWS = f"""action,name,id,type,born
link,"Mäkelä, Hilja",hilja,person,1850
link,Josiah Plumtree,josiah,person
link,Rauvolankylä (Kaarina),rauvola,place
link,Hiirenlahti,hiiri,place
link,Koski,koski,place
link,Vrbljani,vrbljani,place
link,Säynätsalon saha,saha,organisation
link,Spreeathen,Q64
link,London,croft,place
always,Paris,farm,place
never,Turku,{TURKU}
never,Churchill,{CHURCHILL}
never,Stockholn,{STOCKHOLM}
never,Hamburg,{HAMBURG}
always,Deutschl.,mill,place
always,Bismarck,dog,person
always,Pariisi,farm
link,Russian Empire,Q34266,place
never,Russia,Q34266
link,Ottoman Empire,Q12560,place
always,Turkey,Q43
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrected")
    for path in starter_folder().iterdir():
        (folder / path.name).symlink_to(path)
    (folder / "rows.csv").write_text(ROWS)
    add_corrections(folder, {folder: read_sheet(folder / "rows.csv")})
    return folder


@pytest.fixture(scope="module")
def linked(folder):
    """The entities of a text: without the corrections, and with them."""
    annotators = Annotator.load(), Annotator.load(kb=folder)

    def link(language, text, date="1890"):
        for annotator in annotators:
            annotator.language = language
            (article,) = annotator.annotate_texts([text], date)
            edges = [edge for mention in article.mentions for edge in (mention.start, mention.end)]
            assert edges == sorted(edges)
            yield [mention.entity for mention in article.mentions if mention.entity]

    return link


@pytest.mark.parametrize(
    ("language", "text", "entities"),
    [
        ("fi", "Opettaja Hilja Mäkelä saapui eilen Rauvolankylään.", ["hilja", "rauvola"]),
        ("fi", "Hilja Mäkelälle annettiin talo Hiirenlahden rannalta.", ["hilja", "hiiri"]),
        ("fi", "Säynätsalon sahalla on lakko.", ["saha"]),
        ("fi", "Hän tuli eilen Rauvolaukylästä.", ["rauvola"]),
        ("hr", "Jučer je u Vrbljanima bila poplava.", ["vrbljani"]),
        ("en", "He was taken to Mr. Josiah Plumtree for trial.", ["josiah"]),
        ("en", "JOSIAH PLUMTREE'S house was burnt.", ["josiah"]),
        ("en", "Josiah, they say, is gone.", []),
        ("de", "Gestern kam er nach Spreeathen.", ["Q64"]),
        ("en", "He went from London to Paris.", ["Q84", "farm"]),
        ("fi", "Herra Pekka Mäkelä puhui. Koski kuohuu keväällä.", []),
    ],
)
def test_added_names_are_linked(linked, language, text, entities):
    _, corrected = linked(language, text)
    assert corrected == entities


def test_a_local_person_is_not_linked_before_her_birth(linked):
    _, corrected = linked("fi", "Opettaja Hilja Mäkelä saapui eilen.", "1790")
    assert corrected == []


@pytest.mark.parametrize(
    ("language", "text", "entity", "still_linked"),
    [
        ("fi", "Hän asuu Turussa.", TURKU, 0),
        ("de", "Er reiste gestern nach Stockholn ab.", STOCKHOLM, 0),
        ("de", "Er reiste gestern nach Hamburt ab.", HAMBURG, 0),
        ("en", "It was made by Winston Churchill. Then we heard from Churchill.", CHURCHILL, 1),
    ],
)
def test_a_never_rule_holds_for_every_form_of_its_name(
    linked, language, text, entity, still_linked
):
    plain, corrected = linked(language, text, None)
    assert plain.count(entity) > corrected.count(entity) == still_linked


def test_a_misreading_reaches_no_forbidden_entity_by_its_other_names(folder):
    kb = KnowledgeBase(folder)
    names = [Name(surface, "LOC", "de") for surface in ("Hamburt", "Hambourg")]
    rows, *_ = find_candidates(names, kb, Matcher(kb, open_lexicon(kb.space)))
    assert (rows == kb.row_of(HAMBURG)).any(1).tolist() == [False, True]


def test_other_text_is_linked_as_before(linked):
    plain, corrected = linked("en", "The steamer left Stockholm for Åbo with the mails.")
    assert plain == corrected == [STOCKHOLM, TURKU]


@pytest.fixture(scope="module")
def offered(folder):
    """The last name's candidates, from a model that was tuned on links which corrections deny."""
    remembered = {"Paris": "Q90", "Pariisi": "Q90", "Hamburg": HAMBURG, "Turku": TURKU}
    links = [Link(name, "LOC", None, "en", id, 1890, 0, 5) for name, id in remembered.items()]
    model = replace(Model.load(model_folder("fast")), links=links)
    annotator = Annotator(model, KnowledgeBase(folder))

    def candidates(language, kind, text):
        annotator.language = language
        mentions = [Mention(at := text.rindex(n), at + len(n), kind) for n in text.split("; ")]
        document = Document("d", "c", (Article("a", text, mentions=tuple(mentions)),), date="1890")
        *_, (_, _, explained) = annotator.explain([document], gold_mentions=True)
        return {candidate.entity for candidate in explained}

    return candidates


@pytest.mark.parametrize(
    ("language", "kind", "text", "entity"),
    [
        ("en", "LOC", "Paris", "farm"),  # remembered, and the start of longer names
        ("fi", "LOC", "Pariisissa", "farm"),
        ("en", "LOC", "Turkey", "Q43"),  # a state of the day
        ("de", "LOC", "Deutschl.", "mill"),
        ("de", "PER", "Otto von Bismarck; Herr Bismarck", "dog"),
    ],
)
def test_always_leaves_no_other_candidate(offered, language, kind, text, entity):
    assert offered(language, kind, text) == {entity}


@pytest.mark.parametrize(
    ("language", "text", "entity"),
    [
        ("fi", "Turussa", TURKU),
        ("de", "Hamburg", HAMBURG),
        ("de", "Hamburt", HAMBURG),
        ("de", "Hamb.", HAMBURG),
        ("en", "Russia", "Q34266"),
    ],
)
def test_never_holds_against_memory_states_and_abbreviations(offered, language, text, entity):
    assert entity not in offered(language, "LOC", text)


def test_rules_leave_an_entitys_other_names_alone(offered):
    assert "Q34266" in offered("de", "LOC", "Russland")
    assert HAMBURG in offered("fr", "LOC", "Hambourg")
    assert "Q8442" in offered("de", "PER", "Otto von Bismarck")

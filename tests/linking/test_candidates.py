import pytest

from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.starter import starter_folder
from beam_xel.linking.candidates import NAME_FEATURES, find_candidates
from beam_xel.linking.coreference import resolve_people
from beam_xel.linking.matching import Matcher
from beam_xel.linking.setting import locate
from beam_xel.linking.wording import Name, name_words
from beam_xel.vectors.lexicon import open_lexicon
from beam_xel.vectors.space import bundled_space


@pytest.fixture(scope="module")
def kb():
    return KnowledgeBase(starter_folder())


def best_label(kb, surface, kind, language):
    matcher = Matcher(kb, open_lexicon(bundled_space()))
    rows, _, features, *_ = find_candidates([Name(surface, kind, language)], kb, matcher)
    assert features.shape[-1] == sum(NAME_FEATURES.values())
    return kb.entity(kb.id_of(rows[0, 0])).label() if rows[0, 0] >= 0 else None


@pytest.mark.parametrize(
    ("language", "surface", "label"),
    [
        ("fi", "Helsingissä", "Helsinki"),
        ("fi", "Turussa", "Turku"),
        ("fi", "Suomen", "Finland"),
        ("fi", "Tampereella", "Tampere"),
        ("fi", "Lontooseen", "London"),
        ("fi", "Wenäjältä", "Russia"),
        ("fi", "Yhdyswalloissa", "United States"),
        ("fi", "New Yorkissa", "New York"),
        ("fi", "Porwoon pitäjässä", "Porvoo"),
        ("fi", "Uudessa-Seelannissa", "New Zealand"),
        ("fi", "Seinäjoella", "Seinäjoki"),
        ("fi", "Varkauteen", "Varkaus"),
        ("fi", "Pariisissakin", "Paris"),
        ("sv", "H:fors", "Helsinki"),
        ("de", "Deutschl.", "Germany"),
        ("de", "Ber-lin", "Berlin"),
        ("en", "Mancheller", "Manchester"),
        ("hr", "Slavonskom Brodu", "Slavonski Brod"),
        ("sl", "Kopru", "Koper"),
        ("sl", "Novem Sadu", "Novi Sad"),
        ("ru", "Парижемъ", "Paris"),
        ("et", "Tallinnas", "Tallinn"),
        ("et", "Saksamaale", "Germany"),
        ("hr", "Njemačkoj", "Germany"),
        ("hr", "Rijeci", "Rijeka"),
        ("sl", "Ljubljani", "Ljubljana"),
        ("sl", "Dunaju", "Vienna"),
        ("sv", "Frankrikes", "France"),
        ("ru", "Москве", "Moscow"),
        ("de", "Vereinigten Staaten", "United States"),
        ("de", "Muͤnchen", "Munich"),
        ("de", "Stadt Zürich", "Zurich"),
        ("de", "Berliu", "Berlin"),
        ("de", "Ham=burg", "Hamburg"),
        ("en", "Manchefter", "Manchester"),
        ("en", "Liverpoal", "Liverpool"),
        ("fr", "PARlS", "Paris"),
        ("fr", "Xyzzyq", None),
        ("fr", "—", None),
    ],
)
def test_places_survive_inflection_and_misreading(kb, language, surface, label):
    found = best_label(kb, surface, "LOC", language)
    assert (found and found.replace("ü", "u")) == label


@pytest.mark.parametrize(
    "surface",
    [
        "Fürst Bismarck",
        "O. Bismarck",
        "Herrn v. Bismarcks",
        "Bismark",
        "chancelier de l'empire, M. de Bismarck",
    ],
)
def test_people_are_found_by_surname(kb, surface):
    assert best_label(kb, surface, "PER", "de") == "Otto von Bismarck"


@pytest.mark.parametrize(
    ("surfaces", "expected"),
    [
        ("Smith; A. Smith; B. Smith; Smith", "A. Smith; A. Smith; B. Smith; B. Smith"),
        ("Grover Cleveland; Mr. Cleveland", "Grover Cleveland; Grover Cleveland"),
        ("Grover Cleveland; Mrs. Cleveland", "Grover Cleveland; Mrs. Cleveland"),
        ("Mario Cipollini; Mario; Mr. Mario", "Mario Cipollini; Mario Cipollini; Mr. Mario"),
        ("Lord Derby; Derbys", "Lord Derby; Lord Derby"),
    ],
)
def test_part_of_a_name_takes_the_nearest_fuller_one_of_its_own_text(kb, surfaces, expected):
    names = [Name(surface, "PER", "en") for surface in [*surfaces.split("; "), "Smith"]]
    texts = [0] * (len(names) - 1) + [1]
    resolved, _ = resolve_people(names, texts, lambda name: name_words(name, kb))
    assert "; ".join(name.surface for name in resolved) == f"{expected}; Smith"


def test_a_place_that_is_a_surname_in_its_text_is_noted(kb):
    names = [Name("Mr. Castro", "PER", "en"), *[Name("Castro", "LOC", "en")] * 2]
    assert resolve_people(names, [0, 0, 1], lambda name: name_words(name, kb))[1] == [
        False,
        True,
        False,
    ]


def test_a_place_of_publication_is_read_with_its_region(kb):
    assert locate("[London] :", kb)[1] == pytest.approx(0, abs=1)
    assert locate("Paris, Texas", kb)[1] == pytest.approx(-95, abs=1)
    assert locate(None, kb) is locate("[s.l.]", kb) is None


def test_an_office_in_capitals_is_passed_over_without_backtracking(kb):
    surface = "Mr. Smith, PRESIDENT OF THE BOARD OF AGRICULTURE AND FISHERIES for Ireland"
    assert name_words(Name(surface, "PER", "en"), kb) == ["mr", "smith"]

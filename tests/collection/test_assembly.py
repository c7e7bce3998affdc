"""From printed pieces to running text."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.deliveries import alto, alto_around, assert_words_fit, read_clean, texts, write


def read_pages(folder, *pages):
    [document] = read_clean(write(folder, {f"{n}.xml": page for n, page in enumerate(pages)}))
    assert_words_fit(document)
    return document


def half(part, content, whole):
    return (
        f'<TextLine><String CONTENT="{content}" SUBS_TYPE="HypPart{part}" SUBS_CONTENT="{whole}"/>'
        "</TextLine>"
    )


def block(*lines):
    return alto_around(f"<TextBlock>{''.join(lines)}</TextBlock>")


@pytest.mark.parametrize(
    ("printed", "text"),
    [
        (["Stock-|holm"], "Stockholm"),
        (["STOCK-|HOLM"], "STOCKHOLM"),
        (["ſpaͤ⸗|te-|ſtens"], "ſpaͤteſtens"),
        (["Saint-|Denis"], "Saint-Denis"),
        (["1870-|71"], "1870-71"),
        (["Stock-|und Wurzelholz"], "Stock- und Wurzelholz"),
        (["yes -|no"], "yes - no"),
        (["x =|y"], "x = y"),
        (["har-", "bour"], "harbour"),
        (["har-", "Weather"], "har-\nWeather"),
        (["𝔄 last-"], "𝔄 last-"),
    ],
)
def test_trailing_hyphens(tmp_path, printed, text):
    assert texts([read_pages(tmp_path, alto(*printed))]) == [text]


@pytest.mark.parametrize(
    ("head", "tail", "whole", "text"),
    [
        ("Zuk", "ker", "Zucker", "Zucker"),
        ("(Hel-", "sinki),", " Helsinki", "(Helsinki),"),
        ("Helsinki", "Helsinki", "Helsinki", "Helsinki"),
        ("Helsinki", "sinki", "Helsinki", "Helsinki"),
        ("well", "known", "well-known", "well-known"),
        ("House—", "not", "Housenot", "House— not"),
        ("Stock", "und", "Stockund", "Stock- und"),
    ],
)
def test_marked_halves(tmp_path, head, tail, whole, text):
    page = block(half(1, head, whole), half(2, tail, whole))
    assert texts([read_pages(tmp_path, page)]) == [text]


@pytest.mark.parametrize(
    ("printed", "is_one_word"),
    [
        ("Kokouksessa keskusteltiin kaupungin työ-|ja talousasioista myöhään iltaan", False),
        ("Kokouksessa keskusteltiin teollisuus-|ja talousasioista myöhään iltaan", False),
        ("Kokouksessa keskusteltiin kaupungin kauppa-|ja talousasioista myöhään iltaan", False),
        ("Kokouksessa keskusteltiin kaupungin laiva-|ja satamamaksuista myöhään iltaan", False),
        ("Kokouksessa keskusteltiin kaupungin paperi-|ja puutavarasta myöhään iltaan", False),
        ("Kokouksessa keskusteltiin, saisiko laula-|ja Virtanen palkkansa", True),
        ("Kokouksessa keskusteltiin, saisiko konepa-|ja uuden tontin", True),
        ("Kokouksessa keskusteltiin kaupungin opetta-|ja Virtasen palkasta", True),
        ("Kokous pidetään kaupungin talossa ensi tiis-|tai iltana", True),
        ("Regeringen vill icke främ-|ja denna sak utan har beslutat att tän-|ja", True),
        ("De regering heeft het verslag over de land-|en tuinbouw ontvangen", False),
        ("Han läste om denna sak i tidning-|en och blev mycket förvånad", True),
        ("The prices of pre-|and post-war years", False),
        ("A crowd of a thous-|and people", True),
    ],
)
def test_a_conjunction_that_may_be_a_last_syllable(tmp_path, printed, is_one_word):
    text = printed.replace("-|", "" if is_one_word else "- ")
    assert texts([read_pages(tmp_path, alto(printed))]) == [text]


@pytest.mark.parametrize(
    ("references", "text"),
    [
        (["B3", "B2", "B1"], "e\nd\na b c"),
        (["B2", "nowhere"], "d\na b c\ne"),
        (["L2 W2", "B1"], "c b a\nd\ne"),
    ],
)
def test_altos_reading_order(tmp_path, references, text):
    members = "".join(f'<ElementRef REF="{ids}"/>' for ids in references)
    order = f"<ReadingOrder><OrderedGroup>{members}</OrderedGroup></ReadingOrder>"
    page = alto("a b|c", "d", "e").replace("<Layout>", order + "<Layout>")
    page = page.replace('<TextLine><String ID="W3"', '<TextLine ID="L2"><String ID="W3"')
    assert texts([read_pages(tmp_path, page)]) == [text]


def test_a_word_broken_between_two_records_stands_whole_in_the_first(tmp_path):
    rest = '<TextLine><String CONTENT="harbour"/></TextLine>'
    pages = block(half(1, "Stock", "Stockholm")), block(half(2, "holm", "Stockholm"), rest)
    assert texts([read_pages(tmp_path, *pages)]) == ["Stockholm", "harbour"]


def test_a_page_of_lines_counts_its_words(tmp_path):
    page = block('<TextLine><String CONTENT=" Three  short&#10;words "/></TextLine>')
    document = read_pages(tmp_path, page)
    assert (texts([document]), document.word_count) == (["Three short words"], 3)


@given(st.lists(st.lists(st.text("aB1-¬—. |\u0364𝔄", max_size=30), max_size=3), min_size=1))
def test_every_letter_comes_out_once_and_in_order(pages):
    numbered = [[f"{number}.", *blocks] for number, blocks in enumerate(pages)]
    with tempfile.TemporaryDirectory() as folder:
        document = read_pages(Path(folder), *(alto(*blocks) for blocks in numbered))
    unprinted = str.maketrans("", "", "-¬| \n")
    printed = "".join(block for blocks in numbered for block in blocks)
    assert "".join(texts([document])).translate(unprinted) == printed.translate(unprinted)

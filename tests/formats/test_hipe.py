from dataclasses import replace

import pytest

from beam_xel.document import Mention
from beam_xel.errors import UnreadableError
from beam_xel.formats.hipe import is_hipe, read_hipe

ROWS = """\
TOKEN|NE-COARSE-LIT|NE-NESTED|NEL-LIT|MISC
# hipe2022:document_id = one
# hipe2022:date = 1871-05-10
# hipe2022:language = de
# hipe2022:dataset = hipe2020
Herr|B-pers|O|NIL|_
Kurz|I-pers|B-loc|NIL|_
#|O|O|_|_
Ber|B-loc|O|Q64|NoSpaceAfter
¬|I-loc|O|Q64|EndOfLine
lin|I-loc|O|Q64|NoSpaceAfter
,|O|O|_|_
1871|B-time|O|NIL|_

# hipe2022:document_id = two
# hipe2022:date = NA
# hipe2022:dataset = newseye
Wien|B-LOC|O|Q1741|_
Prag|B-LOC|O|Q1085|_
""".replace("|", "\t")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n"])
def test_reading(line_end):
    data = ROWS.replace("\n", line_end)
    assert is_hipe(data)
    one, two = read_hipe(data, "file").documents
    assert (one.key, one.date, one.articles[0].language) == ("one", "1871-05-10", "de")
    assert one.articles[0].text == "Herr Kurz # Berlin, 1871"
    assert one.articles[0].mentions == (
        Mention(0, 9, "PER"),
        Mention(12, 18, "LOC", "Q64"),
        Mention(20, 24, "MISC", tag="time"),
    )
    assert two.date is None
    assert [mention.entity for mention in two.articles[0].mentions] == ["Q1741", "Q1085"]


@pytest.mark.parametrize("key", ["hipe2022:place_publication", "publication_place"])
def test_the_place_of_publication_is_read_for_its_own_document(key):
    rows = ROWS.replace("= de\n", f"= de\n# {key} = Bern, Schweiz\n")
    assert [d.place for d in read_hipe(rows, "file").documents] == ["Bern, Schweiz", None]


def test_writing_gives_the_same_rows_with_only_our_annotation():
    file = read_hipe(ROWS, "file")
    expected = ROWS.replace("\tO\tQ", "\t_\tQ").replace("O\tO\t_", "O\t_\t_")
    expected = expected.replace("\tO\tNIL", "\t_\tNIL").replace("\tB-loc\tNIL", "\t_\tNIL")
    assert file.with_predictions(file.documents) == expected


def test_no_gold_leaks_into_predictions():
    file = read_hipe(ROWS, "file")
    blank = [replace(d, articles=(replace(d.articles[0], mentions=()),)) for d in file.documents]
    written = file.with_predictions(blank)
    assert "B-" not in written
    assert "Q64" not in written


def test_newseye_s_line_ends_part_words_and_join_hyphens():
    rows = ["TOKEN|NE-COARSE-LIT|NEL-LIT|MISC", "# dataset = newseye", "# language = sv"]
    words = ["från", "Ber", "-", "lin", "af=", "gaf", ".", "Han"]
    rows += [f"{word}|O|_|NoSpaceAfter" for word in words]
    (document,) = read_hipe("\n".join(rows).replace("|", "\t"), "file").documents
    assert document.articles[0].text == "från Berlin afgaf. Han"


def test_a_spreadsheet_s_padding_and_other_spellings_of_types():
    saved = ROWS.replace("= one", "= one\t\t\t\t").replace("\n\n", "\n\t\t\t\t\n")
    saved = saved.replace("-pers", "-Person").replace("Q1085", "_")
    one, two = read_hipe(saved, "file").documents
    assert (one.key, one.articles[0].mentions[0]) == ("one", Mention(0, 9, "PER", tag="Person"))
    assert [mention.confidence for mention in two.articles[0].mentions] == [1, 0]


def test_a_short_row_is_named():
    with pytest.raises(UnreadableError, match="line 20 has 2 columns"):
        read_hipe(f"{ROWS}Rom\tO\n", "file")


def test_a_row_without_a_token_is_named():
    with pytest.raises(UnreadableError, match="line 20 has no token"):
        read_hipe(f"{ROWS}\tO\tO\t_\t_\n", "file")


def test_comments_and_blank_lines_come_back_as_they_were():
    text = "TOKEN\tNE-COARSE-LIT\tNEL-LIT\n# title =  Antiqua \n\nWien\tO\t_\n\n\n"
    file = read_hipe(text, "file")
    assert file.with_predictions(file.documents) == text


def test_files_that_were_joined_or_typed_in_read_as_clean_ones():
    def read(text):
        return [(a.text, a.mentions) for d in read_hipe(text, "file").documents for a in d.articles]

    header = ROWS.partition("\n")[0]
    for old, new in (
        ("\n\n", f"\n{header}\n"),
        (",\tO\tO\t_\t_", ",\t\t\t\t"),
        ("Kurz\tI-pers", "Kurz\tL-pers "),
        ("Q1741", "https://www.wikidata.org/wiki/Q1741"),
    ):
        assert read(ROWS.replace(old, new)) == read(ROWS)


KINDS = [
    *(("PER", None), ("LOC", None), ("LOC", "BUILDING")),
    *(("MISC", "HumanProd"), ("MISC", "time"), ("ORG", None)),
]


@pytest.mark.parametrize(
    ("comment", "elsewhere", "expected"),
    [
        ("dataset = hipe2020", "_", "pers loc loc prod time org"),
        ("segment_iiif_link = _", "_", "pers loc loc prod time org"),
        ("dataset = newseye", "_", "PER LOC LOC HumanProd - ORG"),
        ("dataset = topres19th", "_", "- LOC BUILDING - - -"),
        ("dataset = ajmc", "_", "pers loc loc - date -"),
        ("dataset = sonar", "B-time", "PER LOC LOC - time ORG"),
        ("dataset = ours", "_", "PER LOC BUILDING HumanProd time ORG"),
        ("dataset = ours", "B-loc", "pers loc BUILDING HumanProd time org"),
        ("no data set", "B-Person", "Person LOC BUILDING HumanProd time ORG"),
    ],
)
def test_blind_rows_get_their_data_set_s_names_for_types(comment, elsewhere, expected):
    """`elsewhere` is the tag of a row in another document."""
    rows = ["TOKEN|NE-COARSE-LIT|NEL-LIT", f"# {comment}", "# document_id = 1"]
    rows += [f"x|{elsewhere}|_", f"# {comment}", "# document_id = 2", *["x|_|_"] * len(KINDS)]
    file = read_hipe("\n".join(rows).replace("|", "\t"), "file")
    first, blind = file.documents
    found = tuple(Mention(2 * at, 2 * at + 1, own, tag=tag) for at, (own, tag) in enumerate(KINDS))
    tagged = replace(blind, articles=(replace(blind.articles[0], mentions=found),))
    written = file.with_predictions([first, tagged]).splitlines()[-len(KINDS) :]
    assert [row.split("\t")[1][2:] or "-" for row in written] == expected.split()

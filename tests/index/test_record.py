import json
from dataclasses import replace
from pathlib import Path

import jsonschema
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from beam_xel.document import WORD, Article, Mention
from beam_xel.index.record import records_of
from beam_xel.index.schemas import schema_files
from beam_xel.index.word_boxes import pack_words, unpack_words
from tests.index.written_out import ENTITIES, article, document, tuned_issue

SCHEMAS = Path(__file__).parents[2] / "schemas"


def record_of(one):
    return records_of(document("issue", one, date="1871-05"), ENTITIES.get)[0]


def test_a_record_carries_tiers_parents_and_labels():
    marked = "[Helsingissä|Q1757|0.5] [Berlin|Q183|0.4999] [Jack|Q45765] [Hki|Q1757|0.3] [Oz]"
    record = record_of(article("a", marked))
    assert record["id"] == "issue#a"
    assert record["entities"] == ["Q1757", "Q45765"]
    assert record["uncertain_entities"] == ["Q183"]
    assert (record["places"], record["people"]) == (["Q1757"], ["Q45765"])
    assert record["within"] == ["Q1757", "Q33"]
    assert record["labels"] == ["Helsinki", "Helsingfors", "Jack London"]
    assert record["unlinked"] == ["Oz"]
    assert record["mentions"][1]["wikipedia"] == "Germany"
    assert record["mentions"][1]["confidence"] == 0.499
    assert record["ocr_confidence"] == 0.8


def test_other_types_keep_their_tags_and_are_no_people_places_or_names_to_add():
    record = records_of(tuned_issue(), ENTITIES.get)[0]
    assert [(m["type"], m.get("tag", "no key")) for m in record["mentions"]] == [
        ("LOC", "BUILDING"),
        ("MISC", "time"),
        ("MISC", "work"),
        ("LOC", "no key"),
    ]
    assert record["entities"] == ["local:church", "Q41567"]
    assert record["people"] + record["places"] + record["organisations"] == ["local:church"]
    assert record["unlinked"] == ["Oz"]


def test_a_mention_has_one_box_a_line():
    [mention] = record_of(article("a", "in [the United\nStates|Q30], then", page=2))["mentions"]
    assert mention["boxes"] == [
        {"page": 2, "x": 30, "y": 0, "width": 100, "height": 15},
        {"page": 2, "x": 0, "y": 20, "width": 70, "height": 15},
    ]


def test_words_without_boxes_leave_the_record_valid_json():
    one = article("a", "[London|Q84] calling")
    one.words["box"][0] = np.nan
    one.words["confidence"] = np.nan
    record = json.loads(json.dumps(record_of(one), allow_nan=False))
    assert record["mentions"][0]["boxes"] == []
    assert record["ocr_confidence"] is None
    assert unpack_words(record["pages"][0]["words"], 1)["start"].tolist() == [7]


@given(st.lists(st.tuples(*[st.integers(0, 99)] * 2, *[st.integers(-5, 10**6)] * 5)))
def test_packed_words_come_back(rows):
    words, start = np.zeros(len(rows), WORD), 0
    for i, (gap, length, line, *box) in enumerate(rows):
        start += gap
        words[i] = (start, start + length, 3, line, box, np.nan)
    assert unpack_words(pack_words(words), 3).tobytes() == words.tobytes()


def test_the_schemas_are_current():
    stored = {path.name: path.read_text(encoding="utf-8") for path in SCHEMAS.glob("*.json")}
    assert stored == schema_files(), "run `make schemas`"


def test_records_follow_the_schema_and_broken_ones_do_not():
    validator = jsonschema.Draft202012Validator(json.loads(schema_files()["record.schema.json"]))
    plain = Article("t", "Oz", mentions=(Mention(0, 2, "LOC"),))
    for one in (article("a", "[London|Q84] and [Oz]"), plain, tuned_issue().articles[0]):
        validator.validate(record_of(one))
    assert not validator.is_valid(record_of(replace(plain, kind="poem")))

"""What may be a target, and what is left alone."""

import json

import pytest

from beam_xel.errors import BeamXelError
from beam_xel.index.fields import FORMAT_VERSION
from beam_xel.index.target import engine_for, open_target, remember, remembered
from tests.index.written_out import parcel, sink_for, texts_in


def test_a_missing_target_names_the_remedy(target):
    with pytest.raises(BeamXelError, match="beam-xel index SRC"):
        open_target(target)
    assert not engine_for(target).exists()


def test_a_target_remembers_its_settings(target):
    engine_for(target).create()
    assert remembered(open_target(target)) == {}
    remember(open_target(target), None, "/data/kb")
    assert remembered(open_target(target)) == {"model": None, "kb": "/data/kb"}


def test_a_folder_or_file_that_is_not_ours_is_left_alone(tmp_path):
    (tmp_path / "meta.json").write_text("mine")
    for path in (tmp_path, tmp_path / "meta.json"):
        with pytest.raises(BeamXelError, match="not a beam-xel index"):
            engine_for(str(path)).create()
    assert {f.name: f.read_text() for f in tmp_path.iterdir()} == {"meta.json": "mine"}


def test_a_folder_that_cannot_be_made_names_the_remedy(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BeamXelError, match="Name a folder that you can write to"):
        engine_for(str(tmp_path / "file/index")).create()


def test_a_newer_or_damaged_folder_is_refused(tmp_path):
    sink_for(str(tmp_path)).store([parcel("a", "text")])
    next(tmp_path.glob("*/meta.json")).write_text("{")
    with pytest.raises(BeamXelError, match="if it is damaged"):
        texts_in(str(tmp_path))
    (tmp_path / "beam-xel-index.json").write_text('{"format_version": 99}')
    with pytest.raises(BeamXelError, match="format version 99"):
        open_target(str(tmp_path))


@pytest.mark.parametrize(
    "marker",
    [
        *(None, "", "{", "[]", "null", '"text"', "{}", '{"format_version": "new"}'),
        *(
            json.dumps({"format_version": FORMAT_VERSION, **live})
            for live in ({}, {"live": 7}, {"live": None}, {"live": "../x"}, {"live": "0" * 32})
        ),
    ],
)
def test_a_damaged_marker_is_explained_and_no_index_is_begun_beside_the_old(tmp_path, marker):
    sink_for(str(tmp_path)).store([parcel("a", "text")])
    file = tmp_path / "beam-xel-index.json"
    sound = file.read_text()
    file.unlink() if marker is None else file.write_text(marker)
    with pytest.raises(BeamXelError):
        open_target(str(tmp_path))
    with pytest.raises(BeamXelError, match="Restore it"):
        engine_for(str(tmp_path)).create()
    assert len(list(tmp_path.glob("*/meta.json"))) == 1
    file.write_text(sound)
    assert texts_in(str(tmp_path)) == {"a#a1": "text"}


def test_an_older_folder_is_not_met_with_advice_to_upgrade(tmp_path):
    (tmp_path / "beam-xel-index.json").write_text('{"format_version": 0}')
    with pytest.raises(BeamXelError, match=r"format version 0.*Make it again"):
        open_target(str(tmp_path))


@pytest.mark.parametrize(
    "address",
    [
        "http://127.0.0.1:9200",
        "http://127.0.0.1:9200/",
        "http://127.0.0.1:9200/*",
        "http://127.0.0.1:9200/_all",
        "http://127.0.0.1:9200/a,b",
        "http://127.0.0.1:9200/Papers",
        "http://127.0.0.1:port/papers",
        "http://127.0.0.1:9200/papers?key=s3cret",
        "http://me:s3cret@127.0.0.1:9200/papers",
        "me:s3cret@127.0.0.1:9200/papers",
        "localhost:9200/papers",
        "gs://bucket/papers",
        "",
    ],
)
def test_a_bad_address_is_refused_without_repeating_secrets(address):
    with pytest.raises(BeamXelError) as error:
        engine_for(address)
    assert "s3cret" not in str(error.value)

"""The benchmark charges time to the right stage, and compares as its docs say."""

import json

from click.testing import CliRunner

from beam_xel.kb.starter import starter_folder
from benchmarks import inputs, whole_job
from benchmarks.__main__ import main, with_table
from benchmarks.measuring import Bench
from benchmarks.timed_job import REST, STAGES, START_UP, StageClock
from benchmarks.transformers_peer import passages_of
from tests.conftest import ROOT
from tests.deliveries import read_clean, texts


def test_each_moment_is_charged_to_one_stage():
    spent = [5]
    clock = StageClock(now=lambda: sum(spent))
    record = clock.timing("record", lambda: spent.append(2))
    store = clock.timing("index", lambda: (spent.append(1), record(), spent.append(3)))

    def discover():
        spent.append(7)
        yield "issue"

    clock.switch_to(REST)
    for _ in clock.timing("discover", discover)():
        spent.append(10)
        store()
    clock.switch_to(REST)
    charged = {stage: seconds for stage, seconds in clock.seconds.items() if seconds}
    assert charged == {START_UP: 5, "discover": 7, "record": 2, "index": 4, REST: 10}


def test_the_real_job_passes_through_every_stage_and_leaves_its_text_for_the_peers(tmp_path):
    bench = Bench([str(ROOT / "sample")], starter_folder(), "fast", tmp_path)
    job = whole_job.time_job(bench, by_stage=True)
    assert [stage for stage, seconds in job.stages.items() if seconds] == [*STAGES, REST]
    words = " ".join(json.loads(job.saved_texts(tmp_path).read_bytes())).split()
    # The rest are the second halves of hyphenated words.
    assert 0.97 * job.report["words"] < len(words) <= job.report["words"]


def test_our_middle_round_meets_a_peer_without_start_up():
    stages = ({START_UP: 9, "tag": seconds, REST: 1} for seconds in (7, 0.5, 1))
    job = whole_job.middle([whole_job.TimedJob(None, s, {"words": 100_000}, "") for s in stages])
    row = whole_job.peer_row("spaCy", {"words": 2000, "seconds": 0.1}, job, "2")
    assert row == ["spaCy", "2,000", "20,000", "2.5", "2"]


def test_the_projection_scales_a_pages_time_and_size():
    rows = whole_job.sizing_table(0.09, 100_000).splitlines()
    assert rows[3] == "| 1,000,000 | 25 | 8 | 12.0 GB | 100 GB | 3.1 |"


def test_a_peers_passages_are_spread_over_the_text_and_never_overlap():
    for count, expected in ((100_000, 2000), (250, 250)):
        words = " ".join(passages_of([" ".join(map(str, range(count)))])).split()
        assert len(set(words)) == len(words) == expected and int(words[-1]) > 0.9 * count


def test_typeset_pages_read_back_as_their_words(tmp_path, data):
    pages = inputs.real_pages(4, 500)
    documents = read_clean(inputs.write_documents(tmp_path, [pages[:3], pages[3:]]))
    assert [document.word_count for document in documents] == [1500, 500]
    assert len(set(texts(documents))) == 4


def test_every_table_has_its_place_in_the_docs():
    page = (ROOT / "docs/speed.md").read_text("utf-8")
    names = ("job", "stages", "sizing", "accurate", "scale", "workers", "small-files")
    for name in (*names, "interfaces", "site", "start-up"):
        once = with_table(page, name, "| new |\n")
        assert once.count("| new |\n\n") == 1 and with_table(once, name, "| new |\n") == once


def test_missing_data_is_named_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "ROOT", tmp_path)
    result = CliRunner().invoke(main, ["--kb", str(tmp_path)], env={"BEAM_XEL_DATA": "nowhere"})
    assert result.exit_code == 2
    assert "Set BEAM_XEL_DATA" in result.output

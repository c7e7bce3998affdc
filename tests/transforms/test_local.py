"""The local job with real worker processes."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beam_xel.collection.discovery import discover
from beam_xel.errors import BeamXelError
from beam_xel.index.conditions import EVERYTHING
from beam_xel.index.target import engine_for
from beam_xel.transforms import local
from beam_xel.transforms.source import AnnotatorSource, Job
from tests.transforms.small_delivery import write_issues

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches processes through /proc")


def records_in(target):
    engine = engine_for(str(target))
    return list(engine.scan("records", EVERYTHING)) if engine.exists() else []


def run(folder, target, workers):
    return local.run_locally(
        Job(str(target), AnnotatorSource()), list(discover([str(folder)])), workers
    )


def listening_sockets(pid):
    tables = (Path("/proc/net", name) for name in ("tcp", "tcp6"))
    rows = [
        row.split() for table in tables if table.exists() for row in table.read_text().splitlines()
    ]
    listening = {f"socket:[{row[9]}]" for row in rows if row[3] == "0A"}
    return listening & {Path(os.path.realpath(fd)).name for fd in Path(f"/proc/{pid}/fd").iterdir()}


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_alive(group):
    states = subprocess.run(["ps", "-o", "stat=", "-g", str(group)], capture_output=True, text=True)
    return any(not state.startswith("Z") for state in states.stdout.split())


@given(st.lists(st.integers(0, 10**8)), st.integers(1, 64))
def test_slices_hold_each_document_once_in_order(sizes, workers):
    refs = [SimpleNamespace(size=size, pages=(), place=i) for i, size in enumerate(sizes)]
    slices = list(local.slices_of(refs, workers))
    assert [ref for some in slices for ref in some] == refs
    assert all(sum(ref.size for ref in some[:-1]) < 64_000_000 for some in slices)


def test_small_pages_fill_a_slice_by_their_number():
    refs = [SimpleNamespace(size=300, pages=range(4))] * 50_000
    assert max(map(len, local.slices_of(refs, 1))) < 2000


def test_a_job_leaves_the_callers_garbage_collector_as_it_was(tmp_path):
    list(run(write_issues(tmp_path / "in", 1), tmp_path / "index", workers=1))
    assert gc.isenabled() and not gc.get_freeze_count()


def test_only_workers_import_beam_and_torch(tmp_path):
    code = (
        "import sys; from beam_xel.transforms import local; local._LARGEST_SLICE = 1; "
        "from beam_xel.cli.main import main; main(sys.argv[1:], standalone_mode=False); "
        "print({'torch', 'apache_beam'} & sys.modules.keys())"
    )
    folder, target = write_issues(tmp_path / "in", 2), tmp_path / "index"
    for workers in (2, 1):  # the second run finds nothing changed
        job = ["index", folder, "--to", target, f"--workers={workers}"]
        assert subprocess.check_output([sys.executable, "-c", code, *job]) == b"set()\n"
    assert len(records_in(target)) == 2


def test_a_dead_worker_ends_the_job_and_the_next_run_completes_it(tmp_path, monkeypatch):
    folder = write_issues(tmp_path / "in", 12)
    list(run(folder, tmp_path / "clean", workers=1))
    monkeypatch.setattr(local, "_LARGEST_SLICE", 1)
    slices = run(folder, tmp_path / "index", workers=2)
    next(slices)
    workers = multiprocessing.active_children()
    assert [listening_sockets(worker.pid) for worker in workers] == [set(), set()]
    workers[0].kill()
    with pytest.raises(BeamXelError, match="worker process died"):
        list(slices)
    assert not multiprocessing.active_children()

    outcomes = [o for _, some in run(folder, tmp_path / "index", workers=2) for o in some]
    assert len(outcomes) == 12
    assert {outcome.unchanged for outcome in outcomes} == {True, False}
    assert records_in(tmp_path / "index") == records_in(tmp_path / "clean")


@pytest.mark.parametrize(("workers", "stop"), [(1, "ctrl-c"), (2, "ctrl-c"), (2, "kill")])
def test_a_stopped_job_leaves_a_usable_index_and_no_process(tmp_path, workers, stop):
    folder, target = write_issues(tmp_path / "in", 30), tmp_path / "index"
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from beam_xel.transforms import local; local._LARGEST_SLICE = 1; "
        "from beam_xel.cli.main import main; main()"
    )
    command = [sys.executable, "-c", code, "index", folder, "--to", target, f"--workers={workers}"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as job:
        wait_until(lambda: job.poll() is not None or records_in(target))
        if stop == "kill":
            job.kill()
        else:
            os.killpg(job.pid, signal.SIGINT)
        messages = job.communicate(timeout=300)[1]
    wait_until(lambda: not is_alive(job.pid))
    assert 0 < len(records_in(target)) < 30
    if stop == "ctrl-c":
        assert job.returncode == 1
        assert "Interrupted" in messages and "Traceback" not in messages

"""The job on a real Dask scheduler, through Beam's job service, and in Dataflow's dry run."""

import json
import os
import shutil
import subprocess
from collections import Counter

import pytest
from apache_beam.options.pipeline_options import PipelineOptions

from beam_xel.errors import BeamXelError
from beam_xel.index.target import engine_for
from beam_xel.kb.starter import starter_folder
from beam_xel.transforms.source import AnnotatorSource
from tests.cli.commands import beam_xel, index
from tests.conftest import ROOT
from tests.transforms.private_network import private_network

RUNNERS = "apache_beam.runners"
# Nothing reaches out with these. Without them Beam looks for credentials and buckets.
DRY_RUN = [
    *("--runner=DataflowRunner", "--dry_run=True", "--no_auth", "--project=test-project"),
    *("--region=europe-west1", "--temp_location=gs://test-bucket/tmp", "--sdk_location=container"),
    "--experiments=disable_logging_submission_environment",
]
# `beam-xel` with a document a slice. It prints what the runner knows of the job.
COMMAND = """
import apache_beam as beam, json
from beam_xel.cli.main import main
from beam_xel.transforms import local
local._LARGEST_SLICE = 1
from apache_beam.internal import cloudpickle_pickler as pickler
results, run, pickled, dumps = [], beam.Pipeline.run, [], pickler._dumps
pickler._dumps = lambda *a, **k: pickled.append(dumps(*a, **k)) or pickled[-1]  # not yet compressed
beam.Pipeline.run = lambda *a, **k: results.append(run(*a, **k)) or results[-1]
try:
    main()
finally:
    if "portable" in type(results[-1]).__module__:
        found = results[-1].metrics().query()["counters"]
        print(json.dumps({c.key.metric.name: c.committed for c in found}))
    elif job := getattr(results[-1], "job", None):
        print(job.json(), job.proto_pipeline, pickled)
"""
# Notes each loading of the model. The first worker to store its third slice is killed.
DASK_PRELOAD = """
import itertools, os, pathlib
from beam_xel.annotator import Annotator
from beam_xel.index.sink import Sink
notes, calls = pathlib.Path(os.environ["NOTES"]), itertools.count(1)
if "load" not in globals():  # Dask runs this file twice
    load, store = Annotator.load, Sink.store
def noted(model, kb, *rest):
    with (notes / "loads").open("a") as file:
        print(os.getpid(), kb, file=file)
    return load(model, kb, *rest)
def mortal(*arguments):
    outcomes = store(*arguments)
    if next(calls) == 3 and not os.system(f"mkdir {notes}/killed"):
        os.kill(os.getpid(), 9)
    return outcomes
Annotator.load, Sink.store = noted, mortal
"""


def options(runner):
    return (ROOT / f"pipelines/{runner}.options").read_text().split()


@pytest.fixture(scope="module")
def delivery(tmp_path_factory):
    folder = shutil.copytree(ROOT / "sample", tmp_path_factory.mktemp("cluster") / "sample")
    (folder / "harbour-lantern-1889-05-08/page-2.xml").write_text("<alto><Layout>")
    return folder


@pytest.fixture(scope="module")
def local(delivery, new_target):
    target = new_target("embedded")
    report = index(delivery, target, status=3)
    del report["summary"]
    return report, beam_xel("export", target).stdout


@pytest.fixture
def network(server):
    with private_network(server) as network:
        yield network


def submit(network, *arguments, status, env=None):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    job = network.start("python", "-c", COMMAND, "index", *arguments, env=env, **pipes)
    output, messages = job.communicate(timeout=200)
    assert job.returncode == status, messages
    return output, messages


def test_dask_gives_the_local_records_though_a_worker_dies(
    network, delivery, local, new_target, tmp_path
):
    pytest.importorskip("distributed")
    target, cache, report = new_target("server"), tmp_path / "cache", tmp_path / "report.json"
    (tmp_path / "preload.py").write_text(DASK_PRELOAD)
    env = {"DASK_CONFIG": str(ROOT / "pipelines/dask.yaml"), "NOTES": str(tmp_path)}
    network.start("dask", "scheduler", "--no-dashboard", "--host=127.0.0.1", env=env)
    worker = ["dask", "worker", "127.0.0.1:8786", "--nthreads=1", "--no-nanny", "--no-dashboard"]
    for port in (8790, 8791):
        own = [f"--worker-port={port}", f"--preload={tmp_path}/preload.py"]
        network.start(*worker, *own, env=env | {"BEAM_XEL_CACHE": str(cache)})
    network.wait_for(8790), network.wait_for(8791)
    beam_options = [*options("dask"), f"--temp_location={tmp_path}/staging"]
    submit(network, delivery, "--to", target, "--report", report, "--", *beam_options, status=3)

    assert (tmp_path / "killed").exists()
    assert beam_xel("export", target).stdout == local[1]
    counts = json.loads(report.read_text())
    assert counts["documents"] + counts["unchanged"] == local[0]["documents"]
    assert counts["rejected"] == local[0]["rejected"]
    [kb] = cache.glob("beam-xel-kb-*/")
    loads = Counter((tmp_path / "loads").read_text().splitlines())
    assert [(line.split(" ", 1)[1], count) for line, count in loads.items()] == [(str(kb), 1)] * 2

    (kb / "facts.npy").unlink()  # a worker's failure must reach the caller
    again = [delivery, "--to", target, "--language=de", "--", *beam_options]
    assert "not a whole knowledge base" in submit(network, *again, status=1)[1]


def test_the_portable_job_service_gives_the_local_records_report_and_metrics(
    network, delivery, local, new_target, tmp_path
):
    target, report = new_target("server"), tmp_path / "report.json"
    network.start("python", "-m", f"{RUNNERS}.portability.local_job_service_main", "--port=8099")
    network.start("python", "-m", f"{RUNNERS}.worker.worker_pool_main", "--service_port=50000")
    network.wait_for(8099), network.wait_for(50000)
    arguments = [delivery, "--to", target, "--report", report, "--", *options("flink")]
    metrics = json.loads(submit(network, *arguments, status=3)[0])
    assert beam_xel("export", target).stdout == local[1]
    assert json.loads(report.read_text()) == local[0]
    counted = {name: count for name, count in local[0].items() if count} | {"rejected": 1}
    assert counted.items() <= metrics.items()


def test_dataflow_takes_the_job_and_no_secret_is_in_it(network, delivery, new_target):
    if not (clients := os.environ.get("BEAM_XEL_TEST_DATAFLOW")):
        pytest.skip("set BEAM_XEL_TEST_DATAFLOW to a folder with Dataflow's client; see .ci/run")
    target = new_target("server")
    env = {"PYTHONPATH": f"{clients}:{ROOT}", "BEAM_XEL_API_KEY": "s3cret"}
    job, messages = submit(network, delivery, "--to", target, "--", *DRY_RUN, status=0, env=env)
    assert "Nothing was stored" in messages and not engine_for(target).exists()
    assert "WriteToIndex/Store" in job and target in job and "s3cret" not in job + messages


def test_beam_knows_every_option_for_dataflow():
    parsed = PipelineOptions(options("dataflow")).get_all_options(retain_unknown_options=True)
    assert parsed.keys() == PipelineOptions([]).get_all_options().keys()


def test_a_worker_must_find_the_model_that_the_job_began_with(tmp_path):
    kb = shutil.copytree(starter_folder(), tmp_path / "kb")
    source, manifest = AnnotatorSource(kb=kb), kb / "knowledge-base.json"
    source.pin()
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"hash": "another"}))
    with pytest.raises(BeamXelError, match="--temp_location"):
        source.load()

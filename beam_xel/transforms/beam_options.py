"""Checks the options after `--`, before any work."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import NamedTuple

from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions, TestOptions
from apache_beam.runners import create_runner

from beam_xel.errors import BeamOptionError, BeamXelError, missing_extra
from beam_xel.transforms.writing import check_runner_suits

_DASK = "apache_beam.runners.dask.dask_runner.DaskRunner"


class Asked(NamedTuple):
    cluster: PipelineOptions | None  # None for the local job
    is_dry: bool
    workers: int | None


def checked(target: str, beam_options: Sequence[str]) -> Asked:
    options = PipelineOptions(list(beam_options))
    runner = options.view_as(StandardOptions).runner or "DirectRunner"
    name = runner.lower().removesuffix("runner")
    check_runner_suits(target, runner)
    if name == "dask":  # Beam knows this one only by its whole name
        if not find_spec("distributed"):
            raise missing_extra("This needs Dask", "dask")
        options.view_as(StandardOptions).runner = _DASK
    FileSystems.set_options(options)  # they may say how to reach the sources
    is_local = name in ("direct", "fnapi")
    if not is_local:
        try:
            create_runner(options.view_as(StandardOptions).runner)
        except ValueError as error:
            raise BeamOptionError(str(error)) from error
        except ImportError as error:
            raise BeamXelError(str(error)) from error
    asked = options.get_all_options(drop_default=True, retain_unknown_options=True)
    # Other runners have options that only their own servers know.
    if is_local and (unknown := asked.keys() - PipelineOptions([]).get_all_options()):
        raise BeamOptionError(f"Beam has no option --{min(unknown)}. Ours go before the `--`.")
    is_dry = bool(options.view_as(TestOptions).dry_run)
    if is_dry and name != "dataflow":
        raise BeamOptionError(f"{runner} would ignore --dry_run, which is Dataflow's. Drop it.")
    return Asked(None if is_local else options, is_dry, asked.get("direct_num_workers"))

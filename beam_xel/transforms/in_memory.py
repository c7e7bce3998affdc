"""Runs a pipeline in this process, with no port and no worker of Beam's."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from beam_xel.errors import BeamXelError

_IN_MEMORY = ["--runner=FnApiRunner", "--direct_running_mode=in_memory", "--direct_num_workers=1"]


def in_memory_options(beam_options: Sequence[str] = ()) -> PipelineOptions:
    return PipelineOptions([*beam_options, *_IN_MEMORY])


@contextmanager
def pipeline_in_memory() -> Iterator[beam.Pipeline]:
    """A pipeline to add steps to, which runs in this process when the block ends."""
    with plain_errors():
        pipeline = beam.Pipeline(options=in_memory_options())
        yield pipeline
        pipeline.run().wait_until_finish()


@contextmanager
def plain_errors() -> Iterator[None]:
    """Beam logs what a step raises with a traceback, and raises a reworded copy. Undo both."""
    log = logging.getLogger("apache_beam.runners.common")
    log.disabled = True
    try:
        yield
    except BaseException as error:
        original = error
        while hasattr(original, "_tagged_with_step") and original.__context__:
            original = original.__context__
        if isinstance(original, BeamXelError | OSError | KeyboardInterrupt):
            raise original from None
        raise
    finally:
        log.disabled = False

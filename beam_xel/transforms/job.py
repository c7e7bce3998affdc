"""The main job as one pipeline, the same on every runner."""

import apache_beam as beam

from beam_xel.transforms.linking import LinkEntities
from beam_xel.transforms.reading import ReadDocuments
from beam_xel.transforms.source import Job
from beam_xel.transforms.writing import SkipUnchangedContent, SkipUnchangedFiles, WriteToIndex


class IndexDocuments(beam.PTransform):
    """Takes what `FindDocuments` yields, and yields `Stored` and `Rejected`.

    It has one sink and no tagged outputs, because some runners mishandle both.
    """

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job

    def expand(self, refs: beam.PCollection) -> beam.PCollection:
        target, source = self._job.target, self._job.source
        return (
            refs
            | SkipUnchangedFiles(target, source)
            | ReadDocuments()
            | SkipUnchangedContent(target, source)
            | LinkEntities(source)
            | WriteToIndex(target, source, self._job.replace)
        )

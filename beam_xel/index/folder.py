"""The embedded index's folder. Its marker names the live segments, as an alias names an index."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson
from filelock import FileLock

from beam_xel.errors import BeamXelError, check_format_version
from beam_xel.folders import replace_file
from beam_xel.index.fields import FORMAT_VERSION

_OURS = "beam-xel-index"
_HARMLESS_FILES = (_OURS, f".{_OURS}", ".DS_Store", "lost+found")
_SEGMENTS = f"{_OURS}-segments-"


class IndexFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.draft = path / f"{_OURS}-rebuild"
        self.lock = FileLock(path / f"{_OURS}.lock")
        self._marker = path / f"{_OURS}.json"

    def is_ours(self) -> bool:
        """False if it is missing or empty. Raises BeamXelError if it holds anything else."""
        if not self.path.exists():
            return False
        if self.path.is_dir():
            # Listed before the marker is looked for, which another job may be about to write.
            names = [file.name for file in self.path.iterdir()]
            if self._marker.exists():
                return True
            if any(name.startswith(_SEGMENTS) for name in names):
                raise self._damaged("is missing")
            if all(name.startswith(_HARMLESS_FILES) for name in names):
                return False
        raise BeamXelError(
            f"{self.path} is not a beam-xel index, so it is left alone. "
            "Name an index, or a new or empty folder to make one in."
        )

    def segments(self) -> Path:
        try:
            marker = orjson.loads(self._marker.read_bytes())
            check_format_version(f"The index {self.path}", marker["format_version"], FORMAT_VERSION)
            return self.path / (_SEGMENTS + uuid.UUID(str(marker["live"])).hex)
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged("is damaged") from error

    @contextmanager
    def making(self) -> Iterator[Path]:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BeamXelError(
                f"Can't make an index in {self.path} ({error.strerror}). "
                "Name a folder that you can write to."
            ) from error
        with self.lock:
            if not self._marker.exists():
                self._point_to(uuid.uuid4().hex)
            # Starting afresh beside the true segments would forget their takedowns.
            if not self.segments().exists() and any(self.path.glob(f"{_SEGMENTS}*")):
                raise self._damaged("names a folder that is missing")
            self.segments().mkdir(exist_ok=True)
            yield self.segments()

    def check_writable(self) -> None:
        if not os.access(self.segments(), os.W_OK):
            raise BeamXelError(f"The index {self.path} is read-only. Check its permissions.")

    def adopt_draft(self) -> None:
        draft = IndexFolder(self.draft)
        with draft.lock:
            new = draft.segments().rename(self.path / draft.segments().name)
            self._point_to(new.name.removeprefix(_SEGMENTS))
        for old in {self.draft, *self.path.glob(f"{_SEGMENTS}*")} - {new}:
            shutil.rmtree(old, ignore_errors=True)  # what stays goes with the next rebuild

    def _point_to(self, live: str) -> None:
        replace_file(self._marker, orjson.dumps({"format_version": FORMAT_VERSION, "live": live}))

    def _damaged(self, fault: str) -> BeamXelError:
        return BeamXelError(
            f"{self._marker} {fault}. Restore it from a backup, or index into a new folder."
        )

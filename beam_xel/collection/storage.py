"""Lists and opens stored files: local ones directly, others through Beam's file systems."""

import glob
import importlib
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from beam_xel.document import Rejected
from beam_xel.errors import BeamXelError, missing_extra

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")
_LEADS_OUT = "a link that leads out of the delivery; name its target as a source"
_EXTRAS = {
    "gs": ("gcp", "google.cloud.storage"),
    "s3": ("aws", "boto3"),
    "azfs": ("azure", "azure.storage.blob"),
}


class Stored(NamedTuple):
    location: str
    size: int
    modified: str


def is_remote(location: str) -> bool:
    return bool(_SCHEME.match(location))


def absolute(location: str) -> str:
    """The same place, as a worker with another working folder finds it."""
    if is_remote(location):
        return location.rstrip("/")
    return Path(os.path.abspath(location)).as_posix()  # noqa: PTH100 - a link keeps its name


def stat(location: str) -> Stored | None:
    """The file at `location`; None for a folder or nothing."""
    if is_remote(location):
        is_bucket = location.count("/") == 2
        return None if is_bucket else next(iter(_match(glob.escape(location))), None)
    return _stored(location, Path(location).stat()) if Path(location).is_file() else None


def exists(location: str) -> bool:
    if is_remote(location):
        return bool(stat(location) or _match(f"{glob.escape(location)}/**", limit=1))
    return Path(location).exists()


def as_text(path: str) -> str:
    """A file name in one spelling, with a byte that is no text written as `%E4`."""
    escaped = re.sub("[\ud800-\udfff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", path)
    return unicodedata.normalize("NFC", escaped)


def exists_as(text: str) -> bool:
    """Whether `as_text` gives this for some stored file, however its name is spelt there."""
    names = text.split("/")
    pattern = "/".join(glob.escape(n) if n.isascii() and "%" not in n else "*" for n in names)
    return exists(text) or (pattern != text and text in map(as_text, expand(pattern)))


def expand(pattern: str) -> list[str]:
    if is_remote(pattern):
        return [file.location for file in _match(pattern)]
    return sorted(map(absolute, glob.glob(pattern, recursive=True)))  # noqa: PTH207


def walk(folder: str, root: str, recursive: bool = True) -> Iterator[Stored | Rejected]:
    """The files under `folder`, those of one subfolder together. No link leads out of `root`."""
    if is_remote(folder):
        yield from _match(glob.escape(folder) + ("/**" if recursive else "/*"))
        return
    if not _lies_in(folder, root):
        yield Rejected(folder, _LEADS_OUT)
        return
    pending = [folder]
    while pending:
        current = pending.pop()
        try:
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield Rejected(current, reason_for(error))
            continue
        folders = []
        for entry in entries:
            if entry.name.startswith("."):
                continue
            try:
                if entry.is_symlink() and not _lies_in(entry.path, root):
                    yield Rejected(entry.path, _LEADS_OUT)
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif entry.is_file():
                    yield _stored(entry.path, entry.stat())
            except OSError as error:
                yield Rejected(entry.path, reason_for(error))
        if recursive:
            pending += reversed(folders)


def open_stored(location: str) -> IO[bytes]:
    if not is_remote(location):
        return open(location, "rb")  # noqa: PTH123 - a Path costs more than reading a small page
    with _file_system(location) as system:
        return system.open(location, compression_type="uncompressed")


def walking_order(path: str) -> tuple[list[str], str]:
    """A folder's own files, then each of its subfolders whole."""
    *folders, name = path.split("/")
    return folders, name


def reason_for(error: Exception) -> str:
    return f"can't be read: {getattr(error, 'strerror', None) or error}"


def _lies_in(link: str, root: str) -> bool:
    return Path(os.path.realpath(link)).is_relative_to(os.path.realpath(root))


def _stored(location: str, status: os.stat_result) -> Stored:
    return Stored(location, status.st_size, str(status.st_mtime_ns))


def _match(pattern: str, limit: int | None = None) -> list[Stored]:
    with _file_system(pattern) as system:
        found = system.match([pattern], [limit])[0].metadata_list
    files = (Stored(f.path, f.size_in_bytes, str(f.last_updated_in_seconds)) for f in found)
    visible = (file for file in files if file.location.rpartition("/")[2][:1] not in ("", "."))
    return sorted(visible, key=lambda file: walking_order(file.location))


@contextmanager
def _file_system(location: str) -> Iterator[Any]:
    # Local files never pay the second that this import takes.
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.options.value_provider import RuntimeValueProvider

    scheme = location.partition("://")[0]
    if scheme in _EXTRAS:
        extra, client = _EXTRAS[scheme]
        try:
            importlib.import_module(client)
        except ImportError as error:
            raise missing_extra(f"{scheme}:// needs {client}", extra) from error
    # Outside a pipeline nobody has set any options, and S3 refuses to work without.
    if FileSystems._pipeline_options is None and RuntimeValueProvider.runtime_options is None:
        FileSystems.set_options(PipelineOptions([]))
    try:
        system = FileSystems.get_filesystem(location)
    except (ValueError, OSError) as error:
        raise BeamXelError(
            f"Beam can't read {scheme}:// here. Copy the files to a folder, and name that."
        ) from error
    try:
        yield system
    except Exception as error:  # each cloud's client raises a family of its own
        raise OSError(f"{location}: {error}") from error

"""Which model and knowledge base a job uses, and how each worker gets and loads them, once."""

import copy
import posixpath
import re
import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import orjson
from filelock import FileLock

from beam_xel.errors import BeamXelError
from beam_xel.folders import cache_folder, replacing
from beam_xel.index.corrections import is_in_step
from beam_xel.index.engine import Engine
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.starter import open_kb
from beam_xel.language import chosen_language
from beam_xel.model import model_folder, model_hash

if TYPE_CHECKING:
    from apache_beam.utils.shared import Shared

    from beam_xel.annotator import Annotator

_CONTENTS = "staged-files.json"  # written last, so it vouches for a whole copy
_AS_IS = {"compression_type": "uncompressed"}
# By source, in each process. A source holds none itself, so that making one needs no Beam.
_handles: dict[str, "Shared"] = {}


class AnnotatorSource:
    """`Annotator.load`'s arguments. Transforms that share one load the model once a process."""

    def __init__(
        self,
        model: str | Path | None = None,
        kb: str | Path | None = None,
        language: str | None = None,
        device: str | None = None,
    ) -> None:
        # Whole paths, because workers and later runs have other working folders.
        if model and model_folder(model) == Path(model):  # not a bundled model's name
            model = Path(model).absolute()
        self.language = chosen_language(language)
        self.device = device  # only a worker can tell whether it has one
        self.model = str(model) if model else None
        self.kb = str(Path(kb).absolute()) if kb else None
        if re.search("[\ud800-\udfff]", f"{self.model}{self.kb}"):
            raise BeamXelError("The path of --model or --kb is not valid UTF-8. Rename the folder.")
        self._staged: tuple[str, str] | None = None
        self._pinned: tuple[str, str, str] | None = None
        self._id = uuid.uuid4().hex

    def pin(self) -> tuple[str, str, str]:
        """The hashes at the first call. They travel to the workers, which are held to them."""
        self._pinned = self._pinned or _hashes(self.model, self.open_kb())
        return self._pinned

    def version_for(self, engine: Engine) -> str:
        """What a target's manifests say that their documents were linked with."""
        model, kb, pack = self.pin()
        known = pack if is_in_step(engine, kb, pack) else f"{kb}/out of step"
        return f"{model}/{known}/{self.language or 'detected'}"

    def open_kb(self) -> KnowledgeBase:
        return open_kb(self.kb)

    def staged(self, location: str) -> "AnnotatorSource":
        """The same, for workers that don't see our folders but can all read `location`."""
        model, kb = model_folder(self.model), self.open_kb()
        places = (
            _stage(model, posixpath.join(location, f"beam-xel-model-{model_hash(model)}")),
            _stage(kb.folder, posixpath.join(location, f"beam-xel-kb-{kb.hash}")),
        )
        self.pin()
        staged = copy.copy(self)
        staged._staged = places
        return staged

    def load(self) -> "Annotator":
        from apache_beam.utils.shared import Shared

        return _handles.setdefault(self._id, Shared()).acquire(self._load)

    def _load(self) -> "Annotator":
        from beam_xel.annotator import Annotator  # only workers need torch

        model, kb = map(_fetch, self._staged) if self._staged else (self.model, self.kb)
        annotator = Annotator.load(model, kb, self.language, self.device)
        if _hashes(model, annotator.kb) != self.pin():
            raise BeamXelError(
                "A worker found another model or knowledge base than the job began with. If you "
                "changed it meanwhile, run the job again. On a cluster, give Beam a "
                "--temp_location that all workers can read, and they get both from there."
            )
        return annotator


@dataclass(frozen=True)
class Job:
    target: str
    source: AnnotatorSource
    replace: bool = False


def _hashes(model: str | Path | None, kb: KnowledgeBase) -> tuple[str, str, str]:
    return model_hash(model_folder(model)), kb.hash, kb.pack_hash


def _stage(folder: Path, place: str) -> str:
    from apache_beam.io.filesystems import FileSystems

    if not FileSystems.exists(contents := posixpath.join(place, _CONTENTS)):
        files = [
            file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()
        ]
        for name in files:
            there = FileSystems.create(posixpath.join(place, name), **_AS_IS)
            with there, (folder / name).open("rb") as here:
                shutil.copyfileobj(here, there)
        with FileSystems.create(contents) as there:
            there.write(orjson.dumps(files))
    return place


def _fetch(place: str) -> Path:
    """Once a machine: its workers then share the memory-mapped files."""
    from apache_beam.io.filesystems import FileSystems

    cache = cache_folder()
    cache.mkdir(parents=True, exist_ok=True)
    folder = cache / posixpath.basename(place)
    with FileLock(f"{folder}.lock"):
        if not (folder / _CONTENTS).exists():
            with FileSystems.open(posixpath.join(place, _CONTENTS)) as there:
                files = orjson.loads(there.read())
            with replacing(folder, _CONTENTS) as new:
                for name in (*files, _CONTENTS):
                    if not (new / name).resolve().is_relative_to(new):
                        raise BeamXelError(f"{place} is damaged. Delete it, and run the job again.")
                    (new / name).parent.mkdir(parents=True, exist_ok=True)
                    there = FileSystems.open(posixpath.join(place, name), **_AS_IS)
                    with there, (new / name).open("wb") as here:
                        shutil.copyfileobj(there, here)
    return folder

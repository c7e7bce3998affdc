"""A model as stored: a folder with a manifest, weights, and the links that it was tuned on."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from beam_xel.errors import BeamXelError, check_format_version
from beam_xel.folders import check_replaceable, replacing, scratch_beside

if TYPE_CHECKING:
    from beam_xel.kb.pack import KnowledgeBase
    from beam_xel.linking.memory import Link
    from beam_xel.linking.network import LinkerNetwork
    from beam_xel.tagging.network import TaggerNetwork

FORMAT_VERSION = 1
MANIFEST = "model.json"
DEFAULT_MODEL = "fast"
_BUNDLED = {name: Path(__file__).parent / "bundled" / name for name in (DEFAULT_MODEL, "accurate")}
_LINKS = "links.json"


def model_folder(model: str | Path | None) -> Path:
    """The folder of a bundled model's name, or the folder given."""
    folder = _BUNDLED.get(str(model or DEFAULT_MODEL)) or Path(str(model))
    if not (folder / MANIFEST).is_file():
        raise BeamXelError(
            f"There is no model {model}. Give `fast`, `accurate`, or a folder made by "
            "`beam-xel tune` or `beam-xel train`."
        )
    return folder


def check_out(out: Path) -> None:
    """Refuse, before the long work, a folder that can't take a model or then serve as one."""
    if str(out) in _BUNDLED:
        raise BeamXelError(f"`--model {out}` means the bundled model. Give --out another name.")
    check_replaceable(out, MANIFEST)
    with scratch_beside(out):  # fails where we may not write
        pass


def model_hash(folder: Path) -> str:
    files = (MANIFEST, "tagger.safetensors", "linker.safetensors", _LINKS)
    return hashlib.sha256(b"".join((folder / name).read_bytes() for name in files)).hexdigest()[:16]


def check_same_space(model_space: str, kb: "KnowledgeBase") -> None:
    """A linker's weights mean nothing for vectors of another space."""
    if model_space == kb.space.hash:
        return
    remedy = (
        "Train a model for it: `beam-xel train --tagger fast --kb DIR --vectors FILE... --out M`."
        if kb.pack.own_space
        else "Give a --kb that was built with the model's --vectors, or use `--model fast`."
    )
    raise BeamXelError(
        f"The knowledge base {kb.folder} belongs to another word space ({kb.space.hash}) "
        f"than the model ({model_space}). {remedy}"
    )


@dataclass(frozen=True)
class Model:
    tagger: "TaggerNetwork"
    linker: "LinkerNetwork"
    space_hash: str  # the linker's; the tagger always reads the bundled word space
    links: Sequence["Link"] = ()

    @classmethod
    def load(cls, folder: Path) -> "Model":
        # Here, so that a command can check a model's name without waiting for torch.
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        from beam_xel.linking.memory import Link
        from beam_xel.linking.network import LinkerNetwork
        from beam_xel.tagging.labels import Kind
        from beam_xel.tagging.network import TaggerNetwork
        from beam_xel.vectors.space import bundled_space

        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            check_format_version(f"The model {folder}", manifest["format"], FORMAT_VERSION)
            if manifest["tagger_word_space"] != bundled_space().hash:
                raise BeamXelError(
                    f"The model {folder} has a tagger of another word space. Train it again."
                )
            weights = load_file(folder / "linker.safetensors")
            linker = LinkerNetwork(weights["diagonals"].shape[1])
            kinds = tuple(Kind(*kind) for kind in manifest["types"])
            tagger = TaggerNetwork(manifest["tagger"] == "accurate", kinds)
            links = [Link(*link) for link in json.loads((folder / _LINKS).read_bytes())]
            model = cls(tagger.eval(), linker.eval(), manifest["word_space"], links)
            model.tagger.load_state_dict(load_file(folder / "tagger.safetensors"))
            model.linker.load_state_dict(weights)
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            raise BeamXelError(
                f"The model {folder} is damaged ({error}). Copy or train it again."
            ) from error
        return model

    def save(self, out: Path) -> None:
        from safetensors.torch import save

        from beam_xel.vectors.space import bundled_space

        with replacing(out, MANIFEST) as folder:
            for name, network in (("tagger", self.tagger), ("linker", self.linker)):
                halves = {
                    key: weights.half().contiguous()
                    for key, weights in network.state_dict().items()
                }
                (folder / f"{name}.safetensors").write_bytes(save(halves))
            (folder / _LINKS).write_text(json.dumps(self.links) + "\n")
            manifest = {
                "format": FORMAT_VERSION,
                "tagger": "accurate" if self.tagger.accurate else "fast",
                "types": self.tagger.kinds,
                "word_space": self.space_hash,
                "tagger_word_space": bundled_space().hash,
            }
            (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")

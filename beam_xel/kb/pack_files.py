"""The knowledge base as built: a folder of memory-mapped files that all workers share.

Entities are numbered in falling order of popularity, so that a row is also a rank.
"""

import zlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import marisa_trie
import numpy as np
import orjson
from numpy.typing import NDArray

from beam_xel.arrays import Floats, Integers, spread
from beam_xel.document import ENTITY_TYPES, Entity
from beam_xel.errors import BeamXelError, check_format_version
from beam_xel.kb.near import near_names
from beam_xel.vectors.aligned import AlignedSpace

FORMAT_VERSION = 1
MANIFEST = "knowledge-base.json"

NO_TYPE = len(ENTITY_TYPES)
NO_YEAR = np.iinfo(np.int16).min
FACTS = np.dtype(
    [
        ("type", "u1"),  # a place in ENTITY_TYPES, or NO_TYPE
        ("start_year", "<i2"),
        ("end_year", "<i2"),
        ("latitude", "<f4"),  # NaN where unknown
        ("longitude", "<f4"),
        ("parent", "<i4"),  # a row, or -1
        ("country", "<i4"),
        ("popularity", "<f4"),
        ("id", "<u4"),  # in ids.marisa
    ]
)
# One use of a name: for which entity, in which language, in which role, and how often.
USE = np.dtype([("entity", "<u4"), ("language", "<u2"), ("role", "u1"), ("count", "<f4")])
# What a single word is in the names that hold it. Each is a logarithm, times WORD_ROLE_SCALE.
WORD_ROLES = ("place", "body", "in_place", "in_body", "given_names", "surnames", "best_surname")
WORD_ROLE_SCALE = 20
# An entity's details are a line of JSON. So many lines are compressed together.
DETAILS_A_BLOCK = 16
AUTHORITIES = ("gnd", "viaf", "geonames")
_MOST_PARENTS = 12


class PackFiles:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        try:
            opened = None
            # A rebuild may take the folder's place while its files are being opened.
            while (manifest := (self.folder / MANIFEST).read_bytes()) != opened:
                self._open(orjson.loads(opened := manifest))
        except (OSError, ValueError, KeyError, TypeError, EOFError, RuntimeError) as error:
            raise BeamXelError(
                f"{folder} is not a whole knowledge base ({error}). "
                "Make one with `beam-xel kb build`."
            ) from error

    def _open(self, manifest: dict[str, Any]) -> None:
        check_format_version(
            f"The knowledge base {self.folder}", manifest["format"], FORMAT_VERSION
        )
        self.hash: str = manifest["hash"]
        self.space_hash: str = manifest["word_space"]
        self.languages: list[str] = manifest["languages"]
        self.own_space = (
            AlignedSpace(self.folder, self.space_hash) if manifest["holds_word_space"] else None
        )
        self.names, self._ids, self._words = map(self._trie, ("names", "ids", "words"))
        self.facts, self.vectors = map(self._array, ("facts", "vectors"))
        self._near, self.names_by_rank = map(self._array, ("near", "names-by-rank"))
        self._uses, self._use_starts = map(self._array, ("uses", "use-starts"))
        self._id_rows, self._word_roles = map(self._array, ("id-rows", "word-roles"))
        self._detail_starts = self._array("detail-starts")
        size = self._detail_starts[-1]
        self._details = np.memmap(self.folder / "details.bin", np.uint8, "r", 0, size).data

    def __len__(self) -> int:
        return len(self.facts)

    def row_of(self, entity_id: str) -> int | None:
        number = self._ids.get(entity_id)
        return None if number is None else int(self._id_rows[number])

    def id_of(self, row: int) -> str:
        return self._ids.restore_key(int(self.facts["id"][row]))

    def rows_of_titles(self, titles: Collection[str]) -> dict[str, int]:
        """The entities that have these English Wikipedia titles. It reads every entity."""
        blocks = range(len(self._detail_starts) - 1)
        own = (orjson.loads(line)[0] for block in blocks for line in self._detail_lines(block))
        return dict(reversed([(title, row) for row, title in enumerate(own) if title in titles]))

    def uses_of(self, names: Integers) -> tuple[NDArray[np.void], Integers]:
        """Every use of the names, with the place in `names` that it belongs to."""
        starts, stops = (self._use_starts[at].astype(np.intp) for at in (names, names + 1))
        positions, owners = spread(starts, stops - starts)
        return self._uses.take(positions), owners

    def names_near(self, keys: Sequence[str]) -> list[tuple[int, int, int]]:
        """Triples of a key's place, a name nearly like it, and the letters that they differ by."""
        return near_names(self._near, self.names_by_rank, keys)

    def word_roles(self, word_keys: Sequence[str]) -> tuple[Floats, Floats]:
        """The roles of the longest known word that begins each word, and the letters left over."""
        known = [(self._words.prefixes(key) or [""])[-1] for key in word_keys]
        roles = self._word_roles[[self._words[word] for word in known]]
        left_over = [len(key) - len(word) for key, word in zip(word_keys, known, strict=True)]
        return np.divide(roles, WORD_ROLE_SCALE, dtype=np.float32), np.array(left_over, np.float32)

    def entity_at(self, row: int) -> Entity:
        block, line = divmod(row, DETAILS_A_BLOCK)
        wikipedia, description, *ids, pairs, aliases = orjson.loads(self._detail_lines(block)[line])
        labels = dict(pairs or ())
        kind, born, died, latitude, longitude, _, _, popularity, _ = self.facts[row].item()
        return Entity(
            id=self.id_of(row),
            type=None if kind == NO_TYPE else ENTITY_TYPES[kind],
            labels=labels,
            aliases=tuple(alias for alias in aliases or () if alias not in labels.values()),
            description=description or None,
            wikipedia=wikipedia or None,
            start_year=None if born == NO_YEAR else born,
            end_year=None if died == NO_YEAR else died,
            coordinates=None if np.isnan(latitude) else (round(latitude, 4), round(longitude, 4)),
            parents=tuple(map(self.id_of, self._parents(row))),
            popularity=round(popularity, 1),
            authorities={key: id for key, id in zip(AUTHORITIES, ids, strict=True) if id},
        )

    def _detail_lines(self, block: int) -> list[bytes]:
        start, stop = self._detail_starts[block : block + 2]
        return zlib.decompress(self._details[start:stop]).split(b"\n")

    def _parents(self, row: int) -> list[int]:
        chain = [row]
        while len(chain) <= _MOST_PARENTS:
            parent = int(self.facts["parent"][chain[-1]])
            if parent < 0 or parent in chain:  # Wikidata has cycles.
                break
            chain.append(parent)
        country = int(self.facts["country"][row])
        return chain[1:] + ([country] if country >= 0 and country not in chain else [])

    def _array(self, name: str) -> NDArray[Any]:
        # A plain view indexes several times faster than np.memmap.
        return np.load(self.folder / f"{name}.npy", mmap_mode="r").view(np.ndarray)

    def _trie(self, name: str) -> marisa_trie.Trie:
        return marisa_trie.Trie().mmap(str(self.folder / f"{name}.marisa"))

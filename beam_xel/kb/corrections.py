"""A library's own entities, and its rules on names. They are stored beside the pack's files."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from beam_xel.errors import BeamXelError, check_format_version
from beam_xel.kb.names import name_key

FORMAT_VERSION = 1
CORRECTIONS = "corrections.json"
# The name may stand for the entity; stands for it alone; doesn't stand for it.
ACTIONS = LINK, ALWAYS, NEVER = "link", "always", "never"


class Rule(NamedTuple):
    action: str
    name: str
    id: str
    language: str


@dataclass
class Corrections:
    # Facts by id, named as the columns of the `entities` table are.
    entities: dict[str, dict[str, Any]] = field(default_factory=dict)
    # By name key and id, so that a later rule overrules an earlier one.
    rules: dict[tuple[str, str], Rule] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path) -> "Corrections":
        path = folder / CORRECTIONS
        if not path.exists():
            return cls()
        try:
            stored = orjson.loads(path.read_bytes())
            check_format_version(str(path), stored["format"], FORMAT_VERSION)
            rules = (Rule(*rule) for rule in stored["rules"])
            return cls(stored["entities"], {(name_key(r.name), r.id): r for r in rules})
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BeamXelError(
                f"Can't read {path} ({error}). Delete it, and run `beam-xel kb add` again."
            ) from error

    def to_bytes(self) -> bytes:
        rules = list(map(tuple, self.rules.values()))
        return orjson.dumps({"format": FORMAT_VERSION, "entities": self.entities, "rules": rules})

    def update(self, later: "Corrections") -> None:
        for id, facts in later.entities.items():
            self.entities[id] = self.entities.get(id, {}) | facts
        self.rules |= later.rules

    def rules_by_id(self) -> dict[str, list[Rule]]:
        grouped = defaultdict(list)
        for rule in self.rules.values():
            grouped[rule.id].append(rule)
        return dict(grouped)


def as_correctable(printed: str) -> str:
    """With spaces for the marks that a sheet may not hold inside a name. Its key stays the same."""
    return " ".join(re.sub("[?\ufffd]", " ", printed).split())


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]

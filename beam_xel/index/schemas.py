"""Generates `schemas/` from the record type: `python -m beam_xel.index.schemas schemas`."""

import json
import sys
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, get_args, get_origin, get_type_hints

from beam_xel.index.mappings import index_body
from beam_xel.index.record import Record

_SCALARS = {str: "string", int: "integer", float: "number", NoneType: "null"}


def schema_files() -> dict[str, str]:
    dialect = "https://json-schema.org/draft/2020-12/schema"
    documents = {
        "record.schema.json": {"$schema": dialect, "title": "beam-xel record", **_schema(Record)},
        "elasticsearch-index.json": index_body("records"),
        "elasticsearch-template.json": {
            "index_patterns": ["papers"],
            "template": index_body("records"),
        },
    }
    return {name: json.dumps(document, indent=2) + "\n" for name, document in documents.items()}


def _schema(hint: Any) -> dict[str, Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return {"description": arguments[1], **_schema(arguments[0])}
    if origin is NotRequired:
        return _schema(arguments[0])
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is list:
        return {"type": "array", "items": _schema(arguments[0])}
    if origin is UnionType:
        return {"type": [_SCALARS[argument] for argument in arguments]}
    if hint in _SCALARS:
        return {"type": _SCALARS[hint]}
    fields = get_type_hints(hint, include_extras=True)
    return {
        "type": "object",
        "properties": {name: _schema(field) for name, field in fields.items()},
        "required": [name for name in fields if name in hint.__required_keys__],
    }


if __name__ == "__main__":
    for name, text in schema_files().items():
        Path(sys.argv[1], name).write_text(text, encoding="utf-8")

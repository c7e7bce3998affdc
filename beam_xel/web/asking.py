"""The parameters of a view's address: how they become a query, and how links vary them."""

import re
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import urlencode

from pydantic import BaseModel, Field

from beam_xel.document import Kind
from beam_xel.index.query import MOST_CHARACTERS, Query, Sort

LabelLanguage = Annotated[
    str,
    Field(
        pattern="^([a-z]{2,3})?$",
        description="The language of labels, such as `fi`. Default: by Accept-Language.",
    ),
]
_DATE = "1871, 1871-05 or 1871-05-10; included."


class Asked(BaseModel):
    q: str = Field(
        default="", description=f"As for `beam-xel search`; {MOST_CHARACTERS} characters."
    )
    entity: list[str] = Field(default=[], description="Ids. A hit links all of them.")
    name: list[str] = Field(default=[], description="Unlinked names. A hit has all of them.")
    tag: list[str] = Field(default=[], description="A tuned model's tags. A hit has all of them.")
    within: str = Field(default="", description="A place's name or id.")
    since: str = Field(default="", alias="from", description=_DATE)
    until: str = Field(default="", description=_DATE)
    language: list[str] = Field(default=[], description="Of the text. Any of several will do.")
    publication: list[str] = []
    kind: list[Kind] = []
    collection: list[str] = []
    document: list[str] = []
    uncertain: bool = Field(default=False, description="Also follow links of low confidence.")
    sort: Sort = "relevance"
    lang: LabelLanguage = ""

    def query(self, **more: Any) -> Query:
        return Query(
            self.q,
            within=self.within or None,
            since=self.since or None,
            until=self.until or None,
            languages=self.language,
            publications=self.publication,
            kinds=self.kind,
            collections=self.collection,
            documents=self.document,
            entities=self.entity,
            unlinked=self.name,
            tags=self.tag,
            uncertain=self.uncertain,
            sort=self.sort,
            **more,
        )

    @cached_property
    def _shared(self) -> dict[str, Any]:
        return self.model_dump(include=set(Asked.model_fields), exclude_defaults=True)

    def parameters(self, **changes: Any) -> list[tuple[str, Any]]:
        """Those that all views share, with changes. One set to None is dropped."""
        return [
            ("from" if name == "since" else name, value)
            for name, values in (self._shared | changes).items()
            for value in (values if isinstance(values, list) else [values])
            if value not in (None, "")
        ]

    def but(self, **changes: Any) -> str:
        """The query part of an address."""
        return _query_part(self.parameters(**changes))

    def anew(self, **parameters: Any) -> str:
        """The query part of an address that keeps only the reader's language."""
        return Asked(lang=self.lang).but(**parameters)

    def toggling(self, name: str, value: str) -> str:
        chosen = getattr(self, name)
        others = [other for other in chosen if other != value]
        return self.but(**{name: others if value in chosen else [*others, value]})

    def rereading(self, typed: str, meant: str) -> str:
        """With a name in the query replaced by an id or a phrase."""
        name = r"\W+".join(map(re.escape, typed.split()))
        return self.but(q=re.sub(rf"(?<!\w){name}(?!\w)", lambda _: meant, self.q, count=1))


def _query_part(parameters: list[tuple[str, Any]]) -> str:
    return f"?{urlencode(parameters, safe='/:,')}" if parameters else ""

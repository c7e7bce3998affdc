"""Prints `beam-xel link --explain`: each mention's candidates, with what spoke for each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from beam_xel.cli.terminal import harmless
from beam_xel.document import Document, Entity

if TYPE_CHECKING:
    from beam_xel.annotator import Annotator
    from beam_xel.linking.explanation import Candidate

_AROUND = 35  # characters
_LEAST_WEIGHT = 0.25
_LEAST_PROBABILITY = 0.01  # for a candidate's reasons to be shown


def print_explained(annotator: "Annotator", documents: Sequence[Document], given: bool) -> None:
    for article, mention, candidates in annotator.explain(documents, given):
        text, start, end = article.text, mention.start, mention.end
        quoted = (
            f"{text[max(start - _AROUND, 0) : start]}[{text[start:end]}]{text[end : end + _AROUND]}"
        )
        lines = [
            " ".join(quoted.split()),
            f"  {mention.tag or mention.type}, {mention.entity or 'NIL'}, "
            f"confidence {mention.confidence:.2f}{'' if candidates else ', no candidates'}",
        ]
        shown = max(1, sum(own.probability >= _LEAST_PROBABILITY for own in candidates))
        for candidate in candidates[:shown]:
            described = _described(annotator.kb.entity(candidate.entity), annotator)
            lines += [f"  {candidate.probability:.2f}  {candidate.entity}  {described}"]
            lines += [f"        {line}" for line in _reasons(candidate)]
        if rest := [_named(own.entity, annotator) for own in candidates[shown:]]:
            lines += [f"  under {_LEAST_PROBABILITY}: {', '.join(rest)}"]
        click.echo("\n".join(map(harmless, lines)) + "\n")


def _named(id: str, annotator: "Annotator") -> str:
    entity = annotator.kb.entity(id)
    return f"{entity.label()} ({id})" if entity else id


def _described(entity: Entity | None, annotator: "Annotator") -> str:
    if not entity:
        return "(not in the knowledge base)"
    years = f"{entity.start_year or ''}–{entity.end_year or ''}".removeprefix("–")
    within = [annotator.kb.entity(parent) for parent in entity.parents[:1]]
    about = entity.description or next((f"in {place.label()}" for place in within if place), "")
    return ", ".join(filter(None, (entity.label(), about, years if entity.type == "PER" else "")))


def _reasons(candidate: "Candidate") -> list[str]:
    details = {
        "spelling": candidate.name and f'"{candidate.name}"',
        "context": ", ".join(candidate.words),
    }
    weighty = sorted(candidate.reasons.items(), key=lambda reason: -abs(reason[1]))
    lines = []
    for side, sign in (("for", 1), ("against", -1)):
        own = [
            f"{reason} {weight:+.1f}" + (f" ({details[reason]})" if details.get(reason) else "")
            for reason, weight in weighty
            if sign * weight >= _LEAST_WEIGHT
        ]
        lines += [f"{side}: {', '.join(own)}"] if own else []
    return lines

"""The row of scores that tells how a model does on annotated documents."""

from collections.abc import Sequence
from typing import NamedTuple

from beam_xel.annotator import Annotator
from beam_xel.document import Document, Mention
from beam_xel.evaluation import scores
from beam_xel.evaluation.annotated import has_types
from beam_xel.evaluation.disambiguation import with_guessed_types


class Predictions(NamedTuple):
    found: list[Document]  # end to end
    given: list[Document]  # with the gold mentions given
    offered: list[bool]  # For each link to a known entity: was that among the candidates?


def predict(annotator: Annotator, gold: Sequence[Document]) -> Predictions:
    found = annotator.annotate(gold)
    spans = gold if has_types(gold) else with_guessed_types(gold, found, annotator.kb)
    explained = annotator.explain(spans, gold_mentions=True)
    offered = [
        any(candidate.entity == mention.entity for candidate in candidates)
        for mention, (_, _, candidates) in zip(_mentions(gold), explained, strict=True)
        if mention.entity and annotator.kb.row_of(mention.entity) is not None
    ]
    return Predictions(found, annotator.annotate(spans, gold_mentions=True), offered)


def linking_measures(
    gold: Sequence[Document], predictions: Predictions, own_types: bool
) -> dict[str, float | str]:
    found, given, offered = predictions
    is_typed = has_types(gold)
    row: dict[str, float | str] = {
        "NER F1": scores.recognition(gold, found, own_types=own_types).f1 if is_typed else ""
    }
    if not any(mention.entity for mention in _mentions(gold)):
        return row
    links, with_nil, given_links, given_with_nil = (
        scores.linking(gold, predicted, nil, own_types=own_types or not is_typed)
        for predicted in (found, given)
        for nil in (False, True)
    )
    return row | {
        "Link precision": links.precision,
        "Link F1": links.f1,
        "F1 with NIL": with_nil.f1,
        "Candidate recall": sum(offered) / len(offered) if offered else "",
        "Mentions given: link F1": given_links.f1,
        "Mentions given: F1 with NIL": given_with_nil.f1,
    }


def _mentions(documents: Sequence[Document]) -> list[Mention]:
    return [m for document in documents for article in document.articles for m in article.mentions]

"""The row of scores that tells how a model does on annotated documents."""

from collections.abc import Sequence

from beam_xel.annotator import Annotator
from beam_xel.document import Document
from beam_xel.evaluation import scores
from beam_xel.evaluation.annotated import has_types
from beam_xel.evaluation.disambiguation import with_guessed_types


def linking_measures(
    annotator: Annotator, gold: Sequence[Document], own_types: bool
) -> dict[str, float | str]:
    found, is_typed = annotator.annotate(gold), has_types(gold)
    row: dict[str, float | str] = {
        "NER F1": scores.recognition(gold, found, own_types=own_types).f1 if is_typed else ""
    }
    if not any(m.entity for d in gold for article in d.articles for m in article.mentions):
        return row
    spans = gold if is_typed else with_guessed_types(gold, found, annotator.kb)
    given = annotator.annotate(spans, gold_mentions=True)
    links, with_nil, given_links, given_with_nil = (
        scores.linking(gold, predicted, nil, own_types=own_types or not is_typed)
        for predicted in (found, given)
        for nil in (False, True)
    )
    return row | {
        "Link precision": links.precision,
        "Link F1": links.f1,
        "F1 with NIL": with_nil.f1,
        "Mentions given: link F1": given_links.f1,
        "Mentions given: F1 with NIL": given_with_nil.f1,
    }

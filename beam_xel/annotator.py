"""Documents in, annotated documents out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from beam_xel.document import Article, Document, Mention
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.starter import open_kb
from beam_xel.language import chosen_language, detect_languages
from beam_xel.linking.explanation import Explanation
from beam_xel.linking.inflection import INFLECTING
from beam_xel.linking.linker import Linker
from beam_xel.linking.setting import Setting, locate, year_of
from beam_xel.linking.spotting import NameSpotter
from beam_xel.model import Model, check_same_space, model_folder
from beam_xel.tagging.encoder import Encoder, checked_device
from beam_xel.tagging.labels import Spans, given_spans
from beam_xel.tagging.tagger import Encode, Tagger
from beam_xel.tokens import Tokens, tokenize
from beam_xel.vectors.lexicon import open_lexicon
from beam_xel.vectors.space import bundled_space

_BATCH_CHARACTERS = 250_000
_EAGERNESS = 3.0


class Annotator:
    """Finds and links names. Its caches make it unsafe to share between threads."""

    def __init__(
        self,
        model: Model,
        kb: KnowledgeBase,
        language: str | None = None,
        encoder: Encode | None = None,
    ) -> None:
        check_same_space(model.space_hash, kb)
        self.language = chosen_language(language)
        lexicon = open_lexicon(bundled_space())
        self.kb = kb
        self.tagger = Tagger(model.tagger, lexicon, kb, encoder)
        self._spotter = NameSpotter(kb, lexicon)
        linker_lexicon = open_lexicon(kb.space) if kb.pack.own_space else lexicon
        self.linker = Linker(model.linker, linker_lexicon, kb, model.links)
        self._locate = lru_cache(1000)(lambda place: locate(place, kb))

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        kb: str | Path | None = None,
        language: str | None = None,
        device: str | None = None,
    ) -> "Annotator":
        """By default: the `fast` model, the starter knowledge base, and detected languages.

        `device`, such as `cuda`, is where an accurate model's transformer runs.
        """
        checked_device(device)
        loaded, opened = Model.load(model_folder(model)), open_kb(kb)
        return cls(loaded, opened, language, Encoder(device) if loaded.tagger.accurate else None)

    def annotate(
        self, documents: Sequence[Document], gold_mentions: bool = False
    ) -> list[Document]:
        """Set each article's language and mentions. `gold_mentions` links those it already has."""
        annotated = (
            article
            for batch in self._batches(documents)
            for article in self._annotate_batch(batch, gold_mentions)[0]
        )
        return [
            replace(document, articles=tuple(next(annotated) for _ in document.articles))
            for document in documents
        ]

    def explain(
        self, documents: Sequence[Document], gold_mentions: bool = False
    ) -> Iterator[tuple[Article, Mention, Explanation]]:
        """Each mention that `annotate` gives, with its candidates and what spoke for them."""
        for batch in self._batches(documents):
            articles, explanations = self._annotate_batch(batch, gold_mentions, explained=True)
            mentions = ((article, mention) for article in articles for mention in article.mentions)
            for (article, mention), explanation in zip(mentions, explanations, strict=True):
                yield article, mention, explanation

    def annotate_texts(self, texts: Sequence[str], date: str | None = None) -> list[Article]:
        """`date` (ISO 8601) tells namesakes of different ages apart."""
        documents = [Document("", "", (Article("text", text),), date=date) for text in texts]
        return [document.articles[0] for document in self.annotate(documents)]

    def _settings_of(self, document: Document) -> list[Setting]:
        count = len(document.articles)
        languages = [self.language] * count if self.language else detect_languages(document)
        year, coordinates = year_of(document.date), self._locate(document.place)
        return [Setting(language, year, coordinates) for language in languages]

    def _batches(self, documents: Sequence[Document]) -> Iterator[list[tuple[Article, Setting]]]:
        """However long a document is, memory holds one batch's states."""
        batch, size = [], 0
        for document in documents:
            for article, setting in zip(
                document.articles, self._settings_of(document), strict=True
            ):
                batch.append((article, setting))
                size += len(article.text)
                if size >= _BATCH_CHARACTERS:
                    yield batch
                    batch, size = [], 0
        if batch:
            yield batch

    def _find(
        self, texts: list[str], languages: list[str | None], tokens: Tokens
    ) -> tuple[Spans, list[bool]]:
        """The spans, and which of them count only if they link.

        The tagger misses inflected names that the linker would know, so it offers its doubts too.
        """
        scores = self.tagger.score(texts, tokens)
        sure = self._spotter(tokens, languages, self.tagger.decode(scores, tokens))
        inflecting = np.array([language in INFLECTING for language in languages])
        if not inflecting.any():
            return sure, [False] * len(sure)
        doubts = self.tagger.decode(scores, tokens, _EAGERNESS)
        spans = sure.joined(doubts[inflecting[tokens.texts[doubts.firsts]]])
        return spans, (~np.isin(spans.firsts, sure.firsts)).tolist()

    def _annotate_batch(
        self, batch: list[tuple[Article, Setting]], gold_mentions: bool, explained: bool = False
    ) -> tuple[list[Article], list[Explanation]]:
        articles, settings = zip(*batch, strict=True)
        texts = [article.text for article in articles]
        tokens = tokenize(texts)
        mentions: list[list[Mention]] = [[] for _ in texts]
        explanations: list[Explanation] = []
        if len(tokens):
            if gold_mentions:
                spans = given_spans(tokens, articles)
                doubtful = [False] * len(spans)
                places = [(at, m.start, m.end) for at, a in enumerate(articles) for m in a.mentions]
            else:
                spans, doubtful = self._find(texts, [s.language for s in settings], tokens)
                places = spans.in_texts(tokens)
            links = self.linker.link(texts, settings, tokens, spans, explained)
            chances = np.round(links.confidence.astype(float), 2).tolist()
            for at, ((text, start, end), kind) in enumerate(zip(places, spans.types, strict=True)):
                if (entity := links.entities[at]) or not doubtful[at]:
                    own = spans.kinds[kind]
                    mentions[text].append(
                        Mention(start, end, own.type, entity, chances[at], own.tag)
                    )
                    explanations += links.explanations[at : at + 1]
        annotated = [
            replace(article, language=setting.language, mentions=tuple(own))
            for article, setting, own in zip(articles, settings, mentions, strict=True)
        ]
        return annotated, explanations

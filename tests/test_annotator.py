"""The bundled model with the starter, as a new user gets them."""

import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beam_xel.annotator import Annotator
from beam_xel.document import Article, Document, Mention
from beam_xel.errors import BeamXelError
from beam_xel.linking.memory import Link
from beam_xel.linking.setting import Setting
from beam_xel.model import MANIFEST, Model, model_folder
from beam_xel.tagging.labels import given_spans
from beam_xel.tokens import tokenize

SENTENCES = {
    "The steamer left Liverpool for Hamburg on Monday last with the mails.": {"Q24826", "Q1055"},
    "Der Gesandte der Vereinigten Staaten ist gestern in Berlin eingetroffen.": {"Q30", "Q64"},
    "Le ministre est parti hier pour l'Allemagne et doit revenir à Paris.": {"Q183", "Q90"},
    "Eilen pidettiin Helsingissä suuri kokous, johon saapui vieraita Turusta.": {"Q1757", "Q38511"},
    "Ångaren afgick i går från Stockholm till London med full last.": {"Q1754", "Q84"},
    "Ministar je jučer otputovao iz Zagreba i ostat će u Njemačkoj do jeseni.": {"Q1435", "Q183"},
    "Minister sõitis eile Tallinnast ära ja jääb sügiseni Saksamaale elama.": {"Q1770", "Q183"},
    "Minister je včeraj odpotoval iz Ljubljane in bo do jeseni ostal v Parizu.": {"Q437", "Q90"},
    "El ministro salió ayer de Madrid y llegará mañana a Londres.": {"Q2807", "Q84"},
    "O ministro partiu ontem de Lisboa e chegará amanhã à Alemanha.": {"Q597", "Q183"},
    "Il ministro è partito ieri da Roma e arriverà domani a Parigi.": {"Q220", "Q90"},
    "De minister is gisteren uit Amsterdam vertrokken en komt morgen in Parijs.": {"Q727", "Q90"},
    "Министр вчера выехал из Москвы и завтра прибудет в Париж.": {"Q649", "Q90"},
}


@pytest.fixture(scope="module")
def annotator():
    return Annotator.load()


def links(article):
    return [(m.start, m.end, m.type, m.entity) for m in article.mentions]


@pytest.mark.parametrize(("text", "entities"), SENTENCES.items())
def test_each_language(annotator, text, entities):
    (article,) = annotator.annotate_texts([text])
    assert {mention.entity for mention in article.mentions} == entities


def test_an_unknown_person_is_nil(annotator):
    (article,) = annotator.annotate_texts(
        ["The prisoner was taken to Mr. Josiah Plumtree for trial."]
    )
    assert links(article) == [(26, 45, "PER", None)]


def test_the_date_tells_against_the_unborn(annotator):
    article = Article("a", "A speech was made by Churchill.", mentions=(Mention(21, 30, "PER"),))
    then, later = annotator.annotate(
        [Document("d", "c", (article,), date=date) for date in ("1790", "1941")], gold_mentions=True
    )
    assert then.articles[0].mentions[0].entity is None
    assert later.articles[0].mentions[0].entity == "Q8016"


def test_the_place_of_publication_tells_namesakes_apart(annotator):
    article = Article("a", "The fair was held at Portland.", mentions=(Mention(21, 29, "LOC"),))
    documents = [Document("d", "c", (article,), place=p) for p in ("Bangor, Maine", "Seattle")]
    east, west = (d.articles[0].mentions[0] for d in annotator.annotate(documents, True))
    longitudes = [annotator.kb.entity(m.entity).coordinates[1] for m in (east, west)]
    assert longitudes == pytest.approx([-70, -123], abs=1)


def test_a_doubted_name_counts_only_if_it_inflects_and_links(annotator, monkeypatch):
    texts = [
        "Eilen pidettiin Helsingissä suuri kokous, johon saapui myös herra Josiah Zxqwv.",
        "The steamer left Liverpool for Hamburg on Monday last with the mails.",
    ]
    sure = annotator.annotate_texts(texts)
    assert [[m.entity for m in a.mentions] for a in sure] == [["Q1757", None], ["Q24826", "Q1055"]]
    decode = annotator.tagger.decode

    def doubting_all(scores, tokens, eagerness=-1e4):
        return decode(scores, tokens, eagerness)

    monkeypatch.setattr(annotator.tagger, "decode", doubting_all)
    doubted = annotator.annotate_texts(texts)
    assert [[m.entity for m in a.mentions] for a in doubted] == [["Q1757"], []]


def test_the_tagger_s_doubt_lowers_a_link_s_confidence_and_then_drops_it(annotator):
    article = Article("a", "The steamer left Liverpool.", mentions=(Mention(17, 26, "LOC"),))
    tokens = tokenize([article.text])
    spans = given_spans(tokens, [article])
    sure, half, faint = (
        annotator.linker.link(
            [article.text], [Setting("en")], tokens, replace(spans, confidence=spans.confidence * k)
        )
        for k in (1, 0.7, 0.2)
    )
    assert (sure.entities, half.entities, faint.entities) == (["Q24826"], ["Q24826"], [None])
    assert half.confidence == pytest.approx(0.7 * sure.confidence)


def test_neighbours_tell_namesakes_apart(annotator):
    def state_of_portland(*others):
        text, mentions = "News from ", []
        for name in (*others, "Portland"):
            mentions.append(Mention(len(text), len(text) + len(name), "LOC"))
            text += name + ", "
        document = Document(
            "d", "c", (Article("a", text, language="en", mentions=tuple(mentions)),)
        )
        (article,) = annotator.annotate([document], gold_mentions=True)[0].articles
        return annotator.kb.entity(article.mentions[-1].entity).coordinates[1]

    assert state_of_portland("Maine", "Lewiston", "Boston") == pytest.approx(-70, abs=1)
    assert state_of_portland("Oregon", "Seattle", "Tacoma") == pytest.approx(-123, abs=1)


@pytest.mark.parametrize(
    ("sentence", "entity"),
    [
        ("The steamer left Liverpool on Monday last with the mails.", "Q24826"),
        ("Der Gesandte ist gestern in Berlin eingetroffen.", "Q64"),
        ("Eilen pidettiin Helsingissä suuri kokous.", "Q1757"),
    ],
)
def test_a_place_named_forty_times_stays_linked(annotator, sentence, entity):
    (article,) = annotator.annotate_texts([" ".join([sentence] * 40)])
    assert [mention.entity for mention in article.mentions] == [entity] * 40
    assert min(mention.confidence for mention in article.mentions) > 0.5


@pytest.mark.parametrize("remembered", [{}, {"Paris": "Q0", "Berlin": None, "Turku": "Q38511"}])
def test_batching_never_changes_a_result(annotator, monkeypatch, remembered):
    known = [Link(name, "LOC", None, None, id, 1890, 0, 2) for name, id in remembered.items()]
    model = replace(Model.load(model_folder("fast")), links=known)
    texts = [" ".join([text] * count) for text in SENTENCES for count in (1, 60)]
    together = Annotator(model, annotator.kb).annotate_texts(texts)
    monkeypatch.setattr("beam_xel.annotator._BATCH_CHARACTERS", 1)
    apart = Annotator(model, annotator.kb).annotate_texts(texts[::-1])[::-1]
    assert [article.mentions for article in together] == [article.mentions for article in apart]


@given(
    st.lists(
        st.lists(st.text() | st.sampled_from(list(SENTENCES)), max_size=3).map("".join), max_size=3
    )
)
def test_any_text_gives_ordered_mentions_inside_it(annotator, texts):
    for text, article in zip(texts, annotator.annotate_texts(texts), strict=True):
        edges = [edge for mention in article.mentions for edge in (mention.start, mention.end)]
        assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
        for mention in article.mentions:
            assert 0 <= mention.confidence <= 1
            surface = text[mention.start : mention.end]
            assert surface == surface.strip() != ""


def test_given_mentions_keep_their_spans(annotator):
    given = (Mention(4, 8, "LOC"), Mention(10, 11, "ORG"), Mention(11, 12, "PER"))
    article = Article("a", "In Londonx  ", mentions=given)
    (document,) = annotator.annotate([Document("d", "c", (article,))], gold_mentions=True)
    found = document.articles[0].mentions
    assert tuple(replace(m, entity=None, confidence=1.0) for m in found) == given


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 2}, "Upgrade"), ({"word_space": "x"}, "another word space")]
)
def test_a_foreign_model_is_refused(tmp_path, change, message):
    manifest = shutil.copytree(model_folder("fast"), tmp_path / "model") / MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(BeamXelError, match=message):
        Annotator.load(tmp_path / "model")


def test_a_damaged_model_and_an_unknown_language_are_named(tmp_path):
    (shutil.copytree(model_folder("fast"), tmp_path / "model") / "tagger.safetensors").write_text(
        ""
    )
    with pytest.raises(BeamXelError, match="damaged"):
        Annotator.load(tmp_path / "model")
    with pytest.raises(BeamXelError, match="no known language"):
        Annotator.load(language="qqq")

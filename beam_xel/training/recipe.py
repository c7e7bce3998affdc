"""How the bundled models are made."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from beam_xel.errors import BeamXelError
from beam_xel.folders import scratch_beside
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.starter import pack_starter, starter_folder
from beam_xel.model import Model, check_out, model_folder
from beam_xel.tagging.network import TaggerNetwork
from beam_xel.tagging.tagger import Tagger
from beam_xel.training.corpora import Corpus, read_corpora, without_scored_text
from beam_xel.training.distillation import label_texts, read_unlabelled
from beam_xel.training.encoded import KeptStates
from beam_xel.training.linked_text import make_examples, read_linked_text, read_own_files
from beam_xel.training.linker import train_linker
from beam_xel.training.tagger import train_tagger
from beam_xel.vectors.lexicon import open_lexicon
from beam_xel.vectors.space import bundled_space

ACCURATE_EPOCHS = 8


@dataclass(frozen=True)
class Recipe:
    data: Path
    kb: Path
    epochs: int  # of the fast tagger
    out: Path
    accurate_out: Path | None = None
    tagger_of: str | None = None  # a model whose tagger is kept
    linked_files: Sequence[Path] = ()  # for the linker, in place of `data`
    vectors: Sequence[Path] = ()
    device: str | None = None
    work: Path | None = None


def train_models(recipe: Recipe) -> None:
    # All that can go wrong does so before the long work.
    for out in filter(None, (recipe.out, recipe.accurate_out)):
        check_out(out)
    reference = KnowledgeBase(recipe.kb)
    with scratch_beside(recipe.out) as scratch:
        if recipe.vectors:
            pack_starter(scratch / "starter", recipe.vectors)
        starter = KnowledgeBase(scratch / "starter" if recipe.vectors else starter_folder())
        if reference.space.hash != starter.space.hash:
            raise BeamXelError(
                f"The knowledge base {recipe.kb} belongs to another word space. "
                "Give `train` and `kb build` the same --vectors, or neither any."
            )
        kbs, files = [reference, starter], recipe.linked_files
        linked = read_own_files(files, reference) if files else read_linked_text(recipe.data)
        taggers = _taggers(recipe, kbs)
        # One linker serves both. The fast tagger's mistakes teach it more, and cost less.
        quick = taggers[recipe.out]
        quick = Model.load(model_folder(None)).tagger if quick.accurate else quick
        linker = train_linker(make_examples(linked, quick, kbs))
    for out, tagger in taggers.items():
        Model(tagger, linker, reference.space.hash).save(out)


def _taggers(recipe: Recipe, kbs: Sequence[KnowledgeBase]) -> dict[Path, TaggerNetwork]:
    """By the folder that each goes to."""
    if recipe.tagger_of:
        return {recipe.out: Model.load(model_folder(recipe.tagger_of)).tagger}
    corpora, taggers = read_corpora(recipe.data), {}
    if recipe.accurate_out:
        encoder = KeptStates(recipe.device, recipe.work)
        taggers[recipe.accurate_out] = teacher = train_tagger(
            corpora, kbs, ACCURATE_EPOCHS, encoder
        )
        corpora += taught_corpora(recipe.data, teacher, kbs[0], encoder)
    return taggers | {recipe.out: train_tagger(corpora, kbs, recipe.epochs)}


def taught_corpora(
    data: Path, teacher: TaggerNetwork, kb: KnowledgeBase, encoder: KeptStates
) -> list[Corpus]:
    tagger = Tagger(teacher, open_lexicon(bundled_space()), kb, encoder)
    return without_scored_text(data, label_texts(tagger, read_unlabelled(data)))

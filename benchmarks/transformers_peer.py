"""Times a plain `transformers` NER pipeline on passages from a JSON list of texts.

Usage: python -m benchmarks.transformers_peer MODEL TEXTS
"""

import json
import sys
import time
from pathlib import Path

# A passage fits the model's 512 pieces, so that the pipeline cuts nothing off.
_PASSAGES, _WORDS_A_PASSAGE = 20, 100


def passages_of(texts: list[str]) -> list[str]:
    """Evenly spread, so that they have the whole's mix of languages and OCR quality."""
    words = " ".join(texts).split()
    step = max(len(words) // _PASSAGES, _WORDS_A_PASSAGE)
    starts = range(0, len(words), step)[:_PASSAGES]
    return [" ".join(words[start : start + _WORDS_A_PASSAGE]) for start in starts]


def main(model: str, texts_file: str) -> None:
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    ner = pipeline("token-classification", model, aggregation_strategy="simple", device="cpu")
    ner("The first call sets things up.")
    passages = passages_of(json.loads(Path(texts_file).read_bytes()))
    started = time.process_time()
    ner(passages)
    seconds = time.process_time() - started
    print(json.dumps({"seconds": seconds, "words": len(" ".join(passages).split())}))


if __name__ == "__main__":
    main(*sys.argv[1:])

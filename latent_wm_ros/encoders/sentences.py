"""Instructions as vectors, by a frozen sentence encoder."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import torch

from latent_wm_ros.core import Floats, ModelError

NAME = 'sentence-transformers/all-MiniLM-L6-v2'
WIDTH = 384

_NEGATION = re.compile(
    r"\b(no|not|never|nothing|neither|nor|stop|avoid|cannot|dont|\w+n['\u2019]t)\b", re.IGNORECASE
)


def negation(text: str) -> str:
    """Its first word that forbids, if any. Such a word hardly moves a sentence's vector."""
    found = _NEGATION.search(text)
    return found[0] if found else ''


@lru_cache(maxsize=1024)
def embed(text: str) -> Floats:
    """A unit vector [WIDTH]. Only the first 256 word pieces count."""
    tokenizer, network = _load()
    whole = text.encode(errors='replace').decode()  # A terminal can pass on half a character.
    with torch.inference_mode():
        pieces = tokenizer(whole, truncation=True, max_length=256, return_tensors='pt')
        mean = network(**pieces).last_hidden_state[0].mean(0)
    vector: Floats = (mean / mean.norm()).numpy()
    return vector


@cache
def _load() -> tuple[Any, Any]:
    import transformers  # Slow to import, and a model without instructions never needs it.

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    kinds = (transformers.AutoTokenizer, transformers.AutoModel)
    # The cache comes first: on a robot with no network, asking for updates takes minutes.
    for cached in (True, False):
        with suppress(OSError):
            tokenizer, network = (k.from_pretrained(NAME, local_files_only=cached) for k in kinds)
            return tokenizer, network.eval()
    raise ModelError(
        f'The text encoder {NAME} could not be fetched from Hugging Face. Check the network.'
    )

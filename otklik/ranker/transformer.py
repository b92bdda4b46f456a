"""Any sentence-transformers model, from the `transformer` extra."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from otklik.errors import OtklikError
from otklik.ranker.graphs import Vectors


@cache
def transformer_encoder(name: str) -> Callable[[Sequence[str]], Vectors]:
    """`name` is a folder, or a model on the Hugging Face Hub, which is downloaded once. It gives unit vectors."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise OtklikError(f"{name} needs the transformer extra: pip install '.[transformer]' in the checkout") from None
    try:
        model = SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise OtklikError(f"can't load the encoder {name}: {str(error).splitlines()[0]}") from None
    return lambda texts: np.asarray(
        model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False), np.float32
    )

"""A pretrained encoder's view of pieces of code. Needs the extra `model`."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apimine.errors import ApimineError, first_line
from apimine.similarity.pieces import Piece

MAX_TOKENS = 10_000  # of all the pieces together; the matrices grow with its square
_LONGEST_WINDOW = 512
_FEWEST_PROJECTED = 6
_MISSING = "--model needs {}: install apimine with the extra [model]"

Floats = NDArray[np.float64]


@dataclass
class Encoded:
    """A row for each source token, which pools the encoder's pieces of it."""

    embeddings: Floats
    attention: Floats  # that each token receives in the last layer, averaged over heads; adds up to 1
    windows: int
    saliency: Floats | None = None  # adds up to 1, unless the gradient vanishes


class ModelView(NamedTuple):
    name: str
    encoded: list[Encoded]
    similarity: Floats  # cosines of the pieces' mean embeddings
    attention_similarity: Floats
    token_cosines: Floats | None  # of two pieces
    projections: dict[str, Floats]  # a point for each token of each piece in turn


class _Window(NamedTuple):
    ids: list[int]
    pooling: Floats  # from its positions to the source tokens that `tokens` lists
    tokens: NDArray[np.int64]


class Encoder:
    def __init__(self, name: str) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise ApimineError(_MISSING.format(error.name)) from None
        logging: Any = transformers.logging
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self.model: Any = transformers.AutoModel.from_pretrained(
                name, trust_remote_code=False, attn_implementation="eager", dtype=torch.float32
            )
        except Exception as error:  # the hub's client and each weight format raise their own
            raise ApimineError(f"cannot load the model {name}: {first_line(error)}") from None
        config = self.model.config
        if config.is_encoder_decoder or not self.tokenizer.is_fast:
            raise ApimineError(f"{name} is not an encoder with a fast tokenizer")
        self.model.eval().requires_grad_(False)
        # RoBERTa reserves two positions.
        positions = getattr(config, "max_position_embeddings", _LONGEST_WINDOW + 2) - 2
        self.width = min(self.tokenizer.model_max_length, positions, _LONGEST_WINDOW)

    def windows(self, piece: Piece) -> list[_Window]:
        """They overlap by a quarter, and a token that two of them hold is their mean. Comments are left out."""
        texts = [token.text for token in piece.tokens]
        gaps = [
            " " * (later.start > earlier.end) for earlier, later in zip(piece.tokens, piece.tokens[1:], strict=False)
        ]
        spaced = [gap + text for gap, text in zip(["", *gaps], texts, strict=True)]
        ends = np.cumsum([len(text) for text in spaced])
        batch = self.tokenizer(
            "".join(spaced),
            truncation=True,
            max_length=self.width,
            stride=self.width // 4,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        windows, totals = [], np.zeros(len(texts))
        for ids, offsets in zip(batch["input_ids"], batch["offset_mapping"], strict=True):
            starts, stops = np.array(offsets)[:, 0], np.array(offsets)[:, 1]  # a special token has no width
            first, last = np.searchsorted(ends, starts, side="right"), np.searchsorted(ends, stops)
            is_text = stops > starts
            tokens = np.arange(first[is_text].min(initial=len(texts)), last[is_text].max(initial=0) + 1)
            pooling = (first <= tokens[:, None]) & (tokens[:, None] <= last) & is_text
            totals[tokens] += pooling.sum(axis=1)
            windows.append(_Window(ids, pooling.astype(float), tokens))
        return [window._replace(pooling=window.pooling / totals[window.tokens, None].clip(1)) for window in windows]

    def encode(self, windows: Sequence[_Window], count: int) -> Encoded:
        import torch

        embeddings, attention = np.zeros((count, self.model.config.hidden_size)), np.zeros(count)
        for ids, pooling, tokens in windows:
            with torch.no_grad():
                output = self.model(input_ids=torch.tensor([ids]), output_attentions=True)
            embeddings[tokens] += pooling @ output.last_hidden_state[0].numpy()
            attention[tokens] += pooling @ output.attentions[-1][0].mean(dim=0).sum(dim=0).numpy()
        return Encoded(embeddings, _shares(attention), len(windows))

    def saliency(self, windows: Sequence[_Window], own: Floats, other: Floats) -> Floats:
        """The length of the gradient of the mean embeddings' cosine by each token's input embedding."""
        import torch

        direction, target = _unit(own.mean(axis=0)), _unit(other.mean(axis=0))
        # The cosine's gradient by the mean, but for a factor. With it each window can be differentiated alone.
        upstream = torch.tensor(target - (direction @ target) * direction, dtype=torch.float32)
        lengths = np.zeros(len(own))
        for ids, pooling, tokens in windows if upstream.norm() > 1e-6 else ():
            inputs = self.model.get_input_embeddings()(torch.tensor([ids])).requires_grad_()
            hidden = self.model(inputs_embeds=inputs).last_hidden_state[0]
            (torch.tensor(pooling.sum(axis=0), dtype=torch.float32) @ hidden @ upstream).backward()
            lengths[tokens] += (pooling > 0) @ inputs.grad[0].norm(dim=1).numpy()
        return _shares(lengths)


def view(name: str, pieces: Sequence[Piece], projections: Sequence[str]) -> ModelView:
    if (count := sum(len(piece.tokens) for piece in pieces)) > MAX_TOKENS:
        raise ApimineError(
            f"--model takes up to {MAX_TOKENS:,} tokens, and these have {count:,}; name single functions"
        )
    encoder = Encoder(name)
    windows = [encoder.windows(piece) for piece in pieces]
    encoded = [encoder.encode(some, len(piece.tokens)) for some, piece in zip(windows, pieces, strict=True)]
    units = [_unit(each.embeddings) for each in encoded]
    means = _unit(np.array([each.embeddings.mean(axis=0) for each in encoded]))
    # Each token's best match in the other piece, weighted by the attention that the token receives.
    matches = np.array(
        [
            [each.attention @ (own @ other.T).max(axis=1) for other in units]
            for each, own in zip(encoded, units, strict=True)
        ]
    )
    if len(pieces) == 2:
        for some, own, other in zip(windows, encoded, encoded[::-1], strict=True):
            own.saliency = encoder.saliency(some, own.embeddings, other.embeddings)
    points = np.concatenate(units)
    return ModelView(
        name,
        encoded,
        (means @ means.T).clip(-1, 1),
        ((matches + matches.T) / 2).clip(-1, 1),
        (units[0] @ units[1].T).clip(-1, 1) if len(pieces) == 2 else None,
        {method: _project(method, points) for method in projections if len(points) >= _FEWEST_PROJECTED},
    )


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


def _shares(amounts: Floats) -> Floats:
    return amounts / (amounts.sum() or 1)


def _pca(points: Floats) -> Any:
    from sklearn.decomposition import PCA

    return PCA(2, random_state=0)


def _tsne(points: Floats) -> Any:
    from sklearn.manifold import TSNE

    return TSNE(perplexity=min(30, (len(points) - 1) / 3), random_state=0)


def _umap(points: Floats) -> Any:
    return import_module("umap").UMAP(n_neighbors=min(15, len(points) - 1), init="pca", random_state=0, n_jobs=1)


_PROJECTORS: dict[str, Callable[[Floats], Any]] = {"pca": _pca, "tsne": _tsne, "umap": _umap}


def _project(method: str, points: Floats) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        try:
            return np.asarray(_PROJECTORS[method](points).fit_transform(points), np.float64)
        except ImportError as error:
            raise ApimineError(_MISSING.format(error.name)) from None

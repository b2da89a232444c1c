"""A sentence-embedding model, run with ONNX Runtime. It is loaded only when the user asks for it."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from apimine.errors import ApimineError, first_line
from apimine.search.tables import Floats

# How close in meaning each of some texts is to a query, as cosines.
Meaning: TypeAlias = Callable[[str, Sequence[str]], Floats]

_FILES = ("tokenizer.json", "onnx/model.onnx")
_MOST_TOKENS = 96
_BATCH = 32


class Embedder:
    """The mean of a text's token vectors, as sentence-transformers pools them."""

    def __init__(self, model: str) -> None:
        try:
            import onnxruntime
            import tokenizers

            tokenizer, network = (_locate(model, name) for name in _FILES)
        except ImportError:
            raise ApimineError("a model needs apimine to be installed with the extra [embeddings]") from None
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # which wastes a busy machine's time
        try:
            self._tokenizer = _load_tokenizer(tokenizers, tokenizer)
            self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise direct subclasses of Exception
            raise ApimineError(f"cannot load the model {model}: {first_line(error)}") from None
        self._model = model
        self._known: dict[str, Floats] = {}

    def __call__(self, query: str, texts: Sequence[str]) -> Floats:
        """The cosine of each text with the query."""
        fresh = sorted({query, *texts} - self._known.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(fresh), _BATCH):
            batch = fresh[start : start + _BATCH]
            try:
                self._known.update(zip(batch, self._embed(batch), strict=True))
            except Exception as error:  # the model is the user's choice, and may have any inputs and outputs
                raise ApimineError(f"cannot embed text with the model {self._model}: {first_line(error)}") from None
        return np.array([self._known[text] @ self._known[query] for text in texts], np.float32)

    def _embed(self, texts: list[str]) -> Floats:
        encoded = self._tokenizer.encode_batch([text.encode(errors="replace").decode() for text in texts])
        ids = np.array([item.ids for item in encoded], np.int64)
        mask = np.array([item.attention_mask for item in encoded], np.int64)
        offered = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        wanted = {item.name for item in self._session.get_inputs()}
        tokens = self._session.run(None, {name: offered[name] for name in wanted & offered.keys()})[0]
        sums = (tokens * mask[..., None]).sum(axis=1)
        return np.asarray(sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9), np.float32)


def _load_tokenizer(tokenizers: Any, file: str) -> Any:
    """Version 1 of the library has a new interface, and transformers, in the extra `model`, still needs the old one."""
    tokenizer = tokenizers.Tokenizer.from_file(file)
    if hasattr(tokenizer, "compile"):
        tokenizer.truncation, tokenizer.padding = tokenizers.Truncation(_MOST_TOKENS), tokenizers.Padding()
        return tokenizer.compile()
    tokenizer.enable_truncation(_MOST_TOKENS)
    tokenizer.enable_padding()
    return tokenizer


def _locate(model: str, name: str) -> str:
    """A file of a model in a folder or on the Hugging Face Hub. Once it is downloaded, the Hub is not asked again."""
    if Path(model).is_dir():
        if not Path(model, name).is_file():
            raise ApimineError(f"the model's folder {model} has no {name}")
        return str(Path(model, name))
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if isinstance(cached := try_to_load_from_cache(model, name), str):
            return cached
        logging.getLogger("apimine").warning("downloading %s of %s from the Hugging Face Hub", name, model)
        return str(hf_hub_download(model, name))
    except Exception as error:  # the Hub's client lets the errors of its HTTP library through
        raise ApimineError(f"cannot get {name} of the model {model}: {first_line(error)}") from None

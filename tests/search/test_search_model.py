"""`search --model`, with a tiny random network."""

import numpy as np
import onnx
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from apimine.errors import ApimineError, NoUsesError


@pytest.fixture
def model(tmp_path):
    """Random word vectors, but for one pair of synonyms."""
    vocabulary = {word: at for at, word in enumerate(["[PAD]", "[UNK]", "ledger", "daybook", "server"])}
    vectors = np.random.default_rng(0).normal(size=(len(vocabulary), 32)).astype(np.float32)
    vectors[1], vectors[3] = 0, vectors[2]
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    (tmp_path / "model/onnx").mkdir(parents=True)
    tokenizer.save(str(tmp_path / "model/tokenizer.json"))
    network = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]> g (int64[B, T] input_ids) => (float[B, T, 32] out)'
        "{ out = Gather(vectors, input_ids) }"
    )
    network.graph.initializer.append(onnx.numpy_helper.from_array(vectors, "vectors"))
    onnx.save(network, tmp_path / "model/onnx/model.onnx")
    return tmp_path / "model"


def test_a_model_finds_what_shares_no_word(find, model):
    with pytest.raises(NoUsesError):
        find("daybook", "--functions")
    assert find("daybook", "--functions", "--model", model)[0]["name"] == "tally"
    assert find("ledger", "--model", model)[0]["api"] == "java.io.BufferedReader.readLine"


def test_a_damaged_model_is_reported(find, model):
    (model / "onnx/model.onnx").write_text("not a model")
    with pytest.raises(ApimineError, match="cannot load the model"):
        find("ledger", "--model", model)


def test_a_model_with_other_inputs_is_reported(find, model):
    network = onnx.load(model / "onnx/model.onnx")
    network.graph.input[0].name = network.graph.node[0].input[1] = "pixels"
    onnx.save(network, model / "onnx/model.onnx")
    with pytest.raises(ApimineError, match=r"cannot embed text with the model.*pixels"):
        find("ledger", "--model", model)


def test_any_failure_of_the_hub_is_one_line(find, monkeypatch):
    class ProxyError(Exception):
        """Like those of httpx, it is no OSError."""

    def fail(*_):
        raise ProxyError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    with pytest.raises(ApimineError, match=r"^cannot get tokenizer\.json of the model acme/absent: ProxyError$"):
        find("ledger", "--model", "acme/absent")

"""With a tiny random encoder. UMAP takes too long to compile for a test."""

import string

import numpy as np
import pytest
import torch
import transformers
from browser import chromium, visit  # noqa: F401
from similarity.helpers import JAVA, PYTHON, answer, piece, run

from apimine.errors import ApimineError
from apimine.similarity import transformer

PLOTS = "--projection", "pca", "--projection", "tsne"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    letters = string.ascii_lowercase + string.digits
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters, *(f"##{c}" for c in letters)]
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(words), max_position_embeddings=66, initializer_range=0.3, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


def test_figures_equal_those_of_one_plain_pass(model):
    texts = "a = b + 1", "c = d * 2 - e"  # one piece a token
    view = transformer.view(model, [piece("python", text) for text in texts], ())
    encoder = transformers.AutoModel.from_pretrained(model, attn_implementation="eager")
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    inputs = [encoder.get_input_embeddings()(tokenizer(text, return_tensors="pt").input_ids) for text in texts]
    outputs = [encoder(inputs_embeds=each, output_attentions=True) for each in inputs]
    left, right = (output.last_hidden_state[0, 1:-1] for output in outputs)
    cosine = torch.cosine_similarity(left.mean(0), right.mean(0), dim=0)
    lengths = torch.autograd.grad(cosine, inputs[0])[0][0, 1:-1].norm(dim=1)
    received = outputs[0].attentions[-1][0].mean(0).sum(0)[1:-1].detach()
    assert view.similarity[0, 1] == pytest.approx(cosine.item(), abs=1e-5)
    assert view.token_cosines == pytest.approx(
        torch.cosine_similarity(left[:, None], right, dim=2).detach().numpy(), abs=1e-5
    )
    assert view.encoded[0].saliency == pytest.approx((lengths / lengths.sum()).numpy(), abs=1e-4)
    assert view.encoded[0].attention == pytest.approx((received / received.sum()).numpy(), abs=1e-5)


def test_long_input_is_windowed_to_its_end(model):
    view = answer("compare", "compare", PYTHON, JAVA, "--model", model, "--projection", "pca")["model"]
    for side in view["inputs"]:
        assert side["windows"] > 3
        assert np.linalg.norm(side["embeddings"], axis=1).min() > 0
        assert min(side["saliency"]) > 0
        assert len(side["projections"]["pca"]) == len(side["tokens"])


def test_five_sorts_in_every_format(model, visit):  # noqa: F811
    sorts = [f"{PYTHON}:{name}_sort" for name in ("bubble", "selection", "insertion", "merge", "quick")]
    assert run("compare", *sorts, "--model", model).count("1.00") >= 15
    assert "by attention 1.000" in run("compare", sorts[0], sorts[0], "--model", model)
    seen = visit(run("compare", *sorts[:2], "--model", model, *PLOTS, "-f", "html"))
    assert [seen.page.locator(name).count() for name in (".plot", ".grid", ".shaded")] == [2, 1, 4]
    assert seen.errors == seen.requests == []


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(ApimineError, match="cannot load the model"):
        run("compare", PYTHON, JAVA, "--model", tmp_path)

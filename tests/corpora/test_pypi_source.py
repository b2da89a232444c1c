import base64
import hashlib
import os
from pathlib import Path

import pytest
from corpora.storing import add, stored, update
from corpora.trees import PYTHON, paths, tarred, write, zipped

from apimine.corpora.base import CorpusError, Provenance


def wheel(version):
    metadata = f"Metadata-Version: 2.1\nName: shop\nVersion: {version}\nLicense: MIT\nRequires-Dist: absent"
    info = {"METADATA": metadata, "WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any", "RECORD": "shop.py,,"}
    files = {"shop.py": "x = 1"} | {f"shop-{version}.dist-info/{name}": text for name, text in info.items()}
    return {f"shop-{version}-py3-none-any.whl": zipped(files)}


def source_archive(version):
    files = {"setup.py": f"open('{Path.home()}/ran', 'w')", "shop.py": "x = 2", "PKG-INFO": "License: ISC"}
    return {f"shop-{version}.tar.gz": tarred({f"shop-{version}/{name}": text for name, text in files.items()})}


@pytest.fixture
def index(serve, monkeypatch):
    """A package index for the real pip."""
    site = serve()

    def offer(downloads, yanked=None):
        mark = 'data-yanked=""'
        links = [
            f'<a href="/{name}#sha256={hashlib.sha256(content).hexdigest()}" {mark * (name == yanked)}>x</a>'
            for name, content in downloads.items()
        ]
        site.routes |= {f"/{name}": content for name, content in downloads.items()}
        site.routes["/simple/shop/"] = (200, {"Content-Type": "text/html"}, "".join(links).encode())

    site.offer = offer
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    monkeypatch.setenv("PIP_INDEX_URL", f"{site.url}/simple")
    return site


def test_pypi_takes_the_latest_release_as_a_wheel_or_else_as_source_and_never_builds(index):
    first = wheel("1.0") | source_archive("1.0") | source_archive("2.0b1") | source_archive("3.0")
    index.offer(first, yanked="shop-3.0.tar.gz")
    assert add("pypi:Shop").licence == "MIT"
    (corpus,) = stored()
    assert (paths(corpus, PYTHON), corpus.provenance("shop.py")) == (["shop.py"], Provenance("shop", "1.0", "MIT"))
    index.offer(wheel("1.0") | source_archive("2.0"))
    index.routes["/shop-2.0.tar.gz"] = [b"damaged", index.routes["/shop-2.0.tar.gz"]]
    with pytest.raises(CorpusError, match=r"checksum.*2\.0 has no wheel.*newest wheel is pypi:shop==1\.0"):
        update()
    assert update() == ["updated"]
    (corpus,) = stored()
    assert corpus.read("shop-2.0/shop.py") == b"x = 2"
    assert corpus.provenance("shop-2.0/shop.py") == Provenance("shop", "2.0", "ISC")
    assert not (Path.home() / "ran").exists()


def test_pypi_with_a_version(index):
    index.offer(wheel("1.0") | source_archive("2.0b1") | source_archive("2.0"))
    assert add("pypi:shop==1.0").revision == "1.0"
    assert add("pypi:shop==2.0b1", name="beta").revision == "2.0b1"
    with pytest.raises(CorpusError, match=r"Could not find a version.*shop==4"):
        add("pypi:shop==4", name="absent")


def test_pip_logs_in_with_the_keyring_and_never_waits_for_a_password(index, monkeypatch, tmp_path):
    index.offer(wheel("1.0"))
    page, login = index.routes["/simple/shop/"], "Basic " + base64.b64encode(b"me:made-up").decode()
    index.routes["/simple/shop/"] = lambda request: (
        page if request.headers["Authorization"] == login else (401, {}, b"")
    )
    keyring = write(tmp_path, {"keyring.py": "def get_password(url, user): return user == 'me' and 'made-up' or None"})
    monkeypatch.setenv("PYTHONPATH", str(keyring))
    with pytest.raises(CorpusError, match="Could not find a version"):
        add("pypi:shop==1.0")
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//me@") + "/simple")
    assert add("pypi:shop==1.0").revision == "1.0"


def test_one_folder_of_a_source_archive(index):
    files = {
        "PKG-INFO": "License: ISC",
        "shop.py": "",
        "doc/Demos/a.py": "x = 1",
        "doc/Demos/a.png": "",
        "doc/b.py": "",
    }
    archive = tarred({f"shop-1.0/{name}": text for name, text in files.items()})
    index.offer(wheel("1.0") | {"shop-1.0.tar.gz": archive, "shop-0.1.linux-x86_64.tar.gz": b""})
    record = add("pypi:Shop/doc/Demos")
    assert (record.name, record.source) == ("shop-doc-Demos", "pypi:shop/doc/Demos")
    (corpus,) = stored()
    assert paths(corpus, ("python", ("",))) == ["shop-1.0/doc/Demos/a.py"]
    assert corpus.provenance("shop-1.0/doc/Demos/a.py") == Provenance("shop", "1.0", "ISC")
    assert os.listdir(record.path.parent) == [record.path.name]
    assert update() == ["unchanged"]
    with pytest.raises(CorpusError, match="has no Python code in examples/"):
        add("pypi:shop/examples")
    index.offer(wheel("2.0"))
    with pytest.raises(CorpusError, match=r"no source archive of version 2\.0"):
        update()

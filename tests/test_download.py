import functools
import hashlib
import http.server
import socket
import threading

import pytest

from biasvar._download import download
from biasvar.tables import _sources, load_table

CONTENT = b"customer_id,age,churn\n" + b"".join(
    b"%d,%d,%d\n" % (n, n % 7, n % 2) for n in range(30)
)
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BIASVAR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def url(tmp_path):
    (tmp_path / "table.csv").write_bytes(CONTENT)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/table.csv"
        server.shutdown()


def test_the_second_call_needs_no_server(url, tmp_path, cache):
    assert download(url, SHA256, "copy.csv", "") == cache / "copy.csv"
    (tmp_path / "table.csv").unlink()
    assert download(url, SHA256, "copy.csv", "").read_bytes() == CONTENT


def test_a_damaged_copy_is_replaced(url):
    download(url, SHA256, "copy.csv", "").write_bytes(b"cut short")
    assert download(url, SHA256, "copy.csv", "").read_bytes() == CONTENT


def test_a_wrong_hash_leaves_nothing_behind(url, cache):
    with pytest.raises(ValueError, match=r"SHA-256 hash\. Do without"):
        download(url, "0" * 64, "copy.csv", "Do without")
    assert not list(cache.iterdir())


def test_a_file_that_is_gone(url):
    with pytest.raises(ValueError, match="cannot download"):
        download(url + ".gone", SHA256, "copy.csv", "")


def test_the_tutorials_table_comes_without_its_identifier(url, monkeypatch):
    monkeypatch.setattr(_sources, "TUTORIAL_URL", url)
    monkeypatch.setattr(_sources, "TUTORIAL_SHA256", SHA256)
    X, y = load_table("tutorial")
    assert (list(X), y.name, len(y)) == (["age"], "churn", 30)


def test_offline_the_message_says_how_to_do_without(monkeypatch):
    # Bound but not listening: the port is ours, and refuses connections.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(_sources, "TUTORIAL_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(ValueError, match=r"offline\? Fetch the file yourself"):
            load_table("tutorial")

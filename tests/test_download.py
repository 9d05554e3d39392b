import hashlib
import http.server
import socket
import threading
from types import SimpleNamespace

import pooch
import pytest

from biasvar._common.download import download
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


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(pooch.core, "time", SimpleNamespace(sleep=lambda seconds: None))


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        answer = self.server.answers.pop(0) if self.server.answers else 200
        self.send_response(200 if answer == "cut short" else answer)
        self.send_header("Content-Length", len(CONTENT))
        self.end_headers()
        self.wfile.write(CONTENT[:10] if answer == "cut short" else CONTENT)


@pytest.fixture
def server():
    """Gives each of its ``answers`` in turn, and then the file."""
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.requests = [], 0
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def url(server):
    return f"http://127.0.0.1:{server.server_port}/table.csv"


def test_the_second_call_needs_no_server(url, server, cache):
    assert download(url, SHA256, "copy.csv", "") == cache / "copy.csv"
    assert download(url, SHA256, "copy.csv", "").read_bytes() == CONTENT
    assert server.requests == 1


def test_a_damaged_copy_is_replaced(url):
    download(url, SHA256, "copy.csv", "").write_bytes(b"cut short")
    assert download(url, SHA256, "copy.csv", "").read_bytes() == CONTENT


def test_a_wrong_hash_leaves_nothing_behind(url, cache):
    with pytest.raises(ValueError, match=r"SHA-256 hash\. Do without"):
        download(url, "0" * 64, "copy.csv", "Do without")
    assert not list(cache.iterdir())


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (403, "refuses access.*403"),
        (404, "no longer there.*404"),
        (429, "busy.*429"),
        (503, "busy.*503"),
        ("cut short", "transfer failed"),
    ],
)
def test_a_failure_names_its_cause(url, server, cache, answer, cause):
    server.answers = [answer] * 5
    with pytest.raises(ValueError, match=f"{cause}.* Do without$") as failure:
        download(url, SHA256, "copy.csv", "Do without")
    assert "offline" not in str(failure.value)
    assert (server.requests, list(cache.iterdir())) == (3, [])


def test_a_passing_failure_is_retried(url, server):
    server.answers = [503, "cut short"]
    assert download(url, SHA256, "copy.csv", "").read_bytes() == CONTENT


def test_a_cache_folder_that_cannot_be_made(url, server, cache, monkeypatch):
    cache.write_text("a file, not a folder")
    monkeypatch.setenv("BIASVAR_CACHE", str(cache / "below"))
    with pytest.raises(ValueError, match=r"cache folder.*BIASVAR_CACHE"):
        download(url, SHA256, "copy.csv", "")
    assert server.requests == 0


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

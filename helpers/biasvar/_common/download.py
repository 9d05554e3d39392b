"""Downloads with a pinned hash, and the folder that keeps them and the cached studies."""

import os
import warnings
from pathlib import Path
from typing import Any

import platformdirs

_RETRIES = 2
_TIMEOUT = 30
_BUSY = {408, 429}
"""Besides 500 and above, the HTTP statuses that may pass."""


def cache_dir() -> Path:
    folder = os.environ.get("BIASVAR_CACHE") or platformdirs.user_cache_dir("biasvar")
    return Path(folder).expanduser()


def download(url: str, sha256: str, name: str, advice: str) -> Path:
    """The cached copy of ``url``. ``advice`` tells the user how to do without the download."""
    # In a notebook without widgets, importing pooch warns that its progress bar will be text.
    with warnings.catch_warnings(action="ignore"):
        import pooch

    pooch.get_logger().setLevel("WARNING")
    files = pooch.Pooch(cache_dir(), "", {name: f"sha256:{sha256}"}, {name: url}, _RETRIES)
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUT)
    try:
        return Path(files.fetch(name, downloader=downloader))
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot download {url}: {_cause(error)} {advice}") from error


def _answer(response: Any) -> str:
    status = f"HTTP {response.status_code} {response.reason}"
    if response.status_code >= 500 or response.status_code in _BUSY:
        return f"the server is busy or down ({status}). Try again later."
    if response.status_code in (404, 410):
        return f"the file is no longer there ({status})."
    return f"the server, or a proxy before it, refuses access ({status})."


def _cause(error: Exception) -> str:
    from requests import exceptions

    match error:
        case exceptions.HTTPError():
            return _answer(error.response)
        case exceptions.SSLError():
            return "no secure connection could be made. Check the certificates of any proxy."
        case exceptions.ProxyError():
            return "the proxy cannot be reached, or refuses the connection."
        case exceptions.Timeout():
            return f"the server did not answer within {_TIMEOUT} seconds."
        case exceptions.ConnectionError():
            return "there is no connection to the server. Are you offline?"
        case exceptions.RequestException():
            return f"the transfer failed ({type(error).__name__})."
        case OSError():
            reason = error.strerror or "Permission denied"
            return f"the cache folder cannot be written ({reason}). Set BIASVAR_CACHE to another."
    return "the file does not have the expected SHA-256 hash."

"""Downloads with a pinned hash, and the folder that keeps them and the cached studies."""

import os
import warnings
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    folder = os.environ.get("BIASVAR_CACHE") or platformdirs.user_cache_dir("biasvar")
    return Path(folder).expanduser()


def download(url: str, sha256: str, name: str, advice: str) -> Path:
    """The cached copy of ``url``. ``advice`` tells the user how to do without the download."""
    # In a notebook without widgets, importing pooch warns that its progress bar will be text.
    with warnings.catch_warnings(action="ignore"):
        import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=30)
    try:
        path = pooch.retrieve(url, f"sha256:{sha256}", name, cache_dir(), downloader=downloader)
    except ValueError as error:
        message = f"the file at {url} does not have the expected SHA-256 hash. {advice}"
        raise ValueError(message) from error
    except OSError as error:
        cause = type(error).__name__
        raise ValueError(f"cannot download {url} ({cause}): are you offline? {advice}") from error
    return Path(path)

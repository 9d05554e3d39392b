"""Downloads with a pinned hash, and the folder that keeps them and the cached studies."""

import os
from pathlib import Path

import pooch

pooch.get_logger().setLevel("WARNING")


def cache_dir() -> Path:
    return Path(os.environ.get("BIASVAR_CACHE") or pooch.os_cache("biasvar")).expanduser()


def download(url: str, sha256: str, name: str, advice: str) -> Path:
    """The cached copy of ``url``. ``advice`` tells the user how to do without the download."""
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

"""The site's search index, read from its finished pages: it holds only what they show."""

import json
from collections.abc import Sequence
from html.parser import HTMLParser
from typing import TypedDict

_UNREAD = ("script", "annotation", "summary", "footer")
_WITHIN_A_WORD = ("span", "code", "em", "strong", "a", "b", "sub", "sup")


class Entry(TypedDict):
    address: str
    page: str
    heading: str
    text: str


def sections(html: str, address: str) -> list[Entry]:
    """An entry for the opening of a page, and one for each of its headings."""
    reader = _Reader()
    reader.feed(html[html.index("<main") : html.rindex("</main>")])
    found = [[" ".join("".join(words).split()) for words in part] for part in reader.parts]
    (_, title, opening), *rest = found
    return [Entry(address=address, page=title, heading="", text=opening)] + [
        Entry(address=f"{address}#{anchor}", page=title, heading=heading, text=text)
        for anchor, heading, text in rest
    ]


def script(entries: Sequence[Entry]) -> str:
    """As a script, because a page that was opened from a disk may not fetch a file."""
    return f"const searchIndex = {json.dumps(entries)};\n"


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[tuple[list[str], list[str], list[str]]] = []
        """The anchor, the heading and the text of each section, in pieces."""
        self._words: list[str] = []
        self._unread = ""
        """The tag whose end is awaited."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._unread or tag in _UNREAD or ("class", "aside") in attrs:
            self._unread = self._unread or tag
        elif tag in ("h1", "h2", "h3") and (anchor := dict(attrs).get("id")):
            self._words = []
            self.parts.append(([anchor], self._words, []))
        elif tag not in _WITHIN_A_WORD:
            self._words.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unread:
            self._unread = ""
        elif tag in ("h1", "h2", "h3"):
            self._words = self.parts[-1][2]

    def handle_data(self, data: str) -> None:
        if not self._unread:
            self._words.append(data)

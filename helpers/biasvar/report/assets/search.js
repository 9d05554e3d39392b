// Lists the sections that hold every word of the query, which the address keeps as ?q=.
{
  const box = document.querySelector("[name=q]");
  const found = document.getElementById("found");
  const make = (tag, ...children) => {
    const element = document.createElement(tag);
    element.append(...children);
    return element;
  };
  const patternOf = (word) => word.replace(/[^\p{L}\p{N}_]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`);

  const search = () => {
    const query = box.value.trim();
    found.hidden = !query;
    document.getElementById("all").hidden = !!query;
    if (!query) return;
    const patterns = query.split(/\s+/).map(patternOf);
    const words = patterns.map((pattern) => new RegExp(pattern, "giu"));
    const phrase = new RegExp(patterns.join("[\\s-]"), "giu");
    const any = new RegExp(`(${patterns.join("|")})`, "iu");
    const count = (text, word) => text.match(word)?.length ?? 0;
    // A word in a heading counts most, and each further mention less than the last.
    const score = ({ page, heading, text }, word) =>
      3 * Math.sign(count(heading || page, word)) + Math.sign(count(page, word)) + Math.log1p(count(text, word));
    const hits = searchIndex
      .map((entry) => [entry, words.map((word) => score(entry, word))])
      .filter(([, scores]) => scores.every(Boolean))
      .map(([entry, scores]) => [entry, scores.reduce((a, b) => a + b, 2 * score(entry, phrase))])
      .sort((a, b) => b[1] - a[1]);

    const items = hits.map(([{ address, page, heading, text }]) => {
      const at = [text.search(phrase), text.search(any), 0].find((place) => place >= 0);
      const start = at < 70 ? 0 : text.lastIndexOf(" ", at - 70) + 1;
      const end = `${text} `.indexOf(" ", Math.min(at + 150, text.length));
      const excerpt = (start ? "… " : "") + text.slice(start, end) + (end < text.length ? " …" : "");
      const link = make("a", heading ? `${page} › ${heading}` : page);
      link.href = address;
      return make("li", link, make("p", ...excerpt.split(any).map((part, i) => (i % 2 ? make("mark", part) : part))));
    });
    found.querySelector("ol").replaceChildren(...items);
    found.querySelector("[role=status]").textContent =
      `${hits.length || "No"} ${hits.length === 1 ? "result" : "results"} for “${query}”`;
  };

  box.value = new URLSearchParams(location.search).get("q") ?? "";
  box.addEventListener("input", () => {
    history.replaceState(null, "", `?${new URLSearchParams({ q: box.value })}`);
    search();
  });
  search();
}

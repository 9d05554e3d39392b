// The slides scroll without this. It adds the keys, the address of a slide, and the notes' window.
(() => {
  const slides = [...document.querySelectorAll(".slide")];
  let current = 0;
  let notes;

  function tell() {
    if (!notes || notes.closed) return;
    const head = notes.document.createElement("h2");
    head.textContent = `Slide ${current + 1} of ${slides.length}`;
    const said = slides[current].querySelector("aside")?.cloneNode(true).childNodes ?? [];
    notes.document.body.replaceChildren(head, ...said);
  }

  function openNotes() {
    notes = open("", "notes", "width=640,height=720");
    if (!notes) return;
    notes.document.title = "Speaker's notes";
    notes.document.body.style = "margin: 1.5em; font: 1.3rem/1.5 system-ui, sans-serif";
    notes.onkeydown = turn;
    tell();
  }

  function arrive(index) {
    current = index;
    history.replaceState(null, "", `#${current + 1}`);
    tell();
  }

  function turn(event) {
    // A slider keeps the arrows, but a presenter's clicker, which sends the Page keys, still works.
    const taken = event.target.matches("input, button") && !/^(Page|n$)/i.test(event.key);
    if (taken || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key.toLowerCase() === "n") return openNotes();
    const forward = ["ArrowRight", "ArrowDown", "PageDown", " "].includes(event.key);
    const back = ["ArrowLeft", "ArrowUp", "PageUp"].includes(event.key);
    const to = { Home: 0, End: slides.length - 1 }[event.key] ?? current + forward - back;
    if (to === current || !slides[to]) return;
    event.preventDefault();
    document.activeElement.blur();
    slides[to].scrollIntoView();
    arrive(to);
  }

  addEventListener("keydown", turn);
  document.querySelector("button").addEventListener("click", (event) => {
    event.target.blur();
    openNotes();
  });
  addEventListener("scroll", () => {
    const index = slides.findIndex((one) => one.getBoundingClientRect().bottom > innerHeight / 2);
    if (index >= 0 && index !== current) arrive(index);
  });
  addEventListener("load", async () => {
    await document.fonts.ready;
    for (const body of document.querySelectorAll(".body")) {
      const spills = () => body.scrollHeight > body.clientHeight + 1 || body.scrollWidth > body.clientWidth + 1;
      for (let size = 95; size >= 50 && spills(); size -= 5) body.style.fontSize = `${size}%`;
    }
  });
})();

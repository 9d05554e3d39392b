// The pages read well without this: it folds the contents on a phone and all code at once,
// and lets the key / go to the search box.
const contents = document.querySelector(".contents details");
if (contents && !matchMedia("(min-width: 68rem)").matches) contents.open = false;

const fold = document.getElementById("fold");
if (fold) {
  let shown = true;
  fold.hidden = false;
  fold.addEventListener("click", () => {
    shown = !shown;
    for (const cell of document.querySelectorAll("details.code, details.aside")) cell.hidden = !shown;
    fold.textContent = shown ? "Hide code" : "Show code";
  });
}

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  document.querySelector("[name=q]").select();
});

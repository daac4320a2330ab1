// Runs in a page of the site, and lists what a reader could not see or read.
// On a phone a wide table may scroll within its box; on a laptop all of it must show.
async (isLaptop) => {
  const NARROWEST_TEXT = 60; // Pixels. A narrower cell has a few letters a line.
  const TALLEST_NARROW_CELL = 110; // Pixels: about five lines.

  await document.fonts.ready;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const start = (element) => element.innerText.replace(/\s+/g, " ").slice(0, 60);
  const excess = (element) => element.scrollWidth - element.clientWidth;
  const faults = [];

  if (excess(document.documentElement) > 0) {
    faults.push(`the page is ${excess(document.documentElement)} px too wide`);
  }
  const boxes = "main table, .cell-output, .cell-output pre, main .katex-display";
  for (const box of isLaptop ? all(boxes) : []) {
    if (excess(box) > 2) faults.push(`${excess(box)} px are cut from "${start(box)}"`);
  }
  const squeezed = all("main td").find((cell) => {
    const text = document.createRange();
    text.selectNodeContents(cell);
    const { width, height } = text.getBoundingClientRect();
    return width < NARROWEST_TEXT && height > TALLEST_NARROW_CELL;
  });
  if (squeezed) faults.push(`a table squeezes "${start(squeezed)}"`);
  if (!isLaptop) return faults;

  for (const formula of all("main .math")) {
    if (!formula.querySelector(".katex")) faults.push(`"${start(formula)}" is not typeset`);
  }
  for (const image of all("main img")) {
    if (!image.closest("a")) faults.push(`${image.getAttribute("src")} cannot be enlarged`);
  }
  const rawLink = document.querySelector("main").innerText.match(/\]\(\S+\.(ipynb|html|py)\S*\)/);
  if (rawLink) faults.push(`a link shows as Markdown: ${rawLink[0]}`);
  return faults;
};

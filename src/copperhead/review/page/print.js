
// Lays out every drawing for paper, and opens the lists. A browser prints without waiting, so the drawings are
// unpacked beforehand.

const forPaper = new Map();
const openedForPaper = [];

for (const tab of all("[data-panel]")) document.getElementById(tab.dataset.panel).dataset.title = tab.firstChild.data;

addEventListener("beforeprint", () => {
  openedForPaper.push(...all(".panels details:not([open])"));
  for (const group of openedForPaper) group.open = true;
  for (const figure of all("#drawings figure")) {
    const markup = forPaper.get(figure);
    figure.querySelector("em").hidden = markup !== undefined;
    figure.querySelector("svg").innerHTML = markup ?? "";
  }
});

addEventListener("afterprint", () => {
  for (const group of openedForPaper.splice(0)) group.open = false;
  for (const svg of all("#drawings svg")) svg.replaceChildren();
});

Promise.all(
  all("#drawings figure").map(async (figure, number) => {
    forPaper.set(figure, views[number].plain ?? (await unpacked(views[number].packed)));
  }),
).then(() => (document.getElementById("drawings").dataset.ready = ""));

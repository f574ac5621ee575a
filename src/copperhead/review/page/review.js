
// Joins the lists to the panes.

const all = (selector) => [...document.querySelectorAll(selector)];
const views = JSON.parse(document.getElementById("views").textContent);
const viewers = all(".pane").map((pane) => new Viewer(pane, views, pick));
const search = document.querySelector("#parts input");
const list = document.querySelector(".panels");
let current = viewers[0]; // takes the keys
let isLayoutChosen = false;

function showPanel(name) {
  list.scrollTop = 0;
  for (const tab of all("[data-panel]")) {
    tab.setAttribute("aria-pressed", tab.dataset.panel === name);
    document.getElementById(tab.dataset.panel).hidden = tab.dataset.panel !== name;
  }
}

function showLayout(name) {
  document.body.dataset.shown = name;
  for (const button of all("[data-layout]")) button.setAttribute("aria-pressed", button.dataset.layout === name);
  for (const viewer of viewers) viewer.pane.hidden = name !== "both" && name !== viewer.pane.id;
  if (current?.pane.hidden) current = viewers.find((viewer) => !viewer.pane.hidden);
}

// Returns the viewers that have a place of the item's.
function select(item) {
  for (const other of all("[aria-current]")) other.removeAttribute("aria-current");
  item?.setAttribute("aria-current", "true");
  item?.scrollIntoView({ block: "nearest" });
  const places = JSON.parse(item?.dataset.places ?? "[]");
  return viewers.filter((viewer) => viewer.mark(places));
}

// Shows these panes. One is enough on a small screen, or if the reader has chosen it.
function reveal(concerned) {
  const hasRoom = !isLayoutChosen && matchMedia("(min-width: 861px) and (min-height: 521px)").matches;
  if (concerned.length > 1 && hasRoom) showLayout("both");
  else if (concerned.length && concerned.every((viewer) => viewer.pane.hidden)) showLayout(concerned[0].pane.id);
  current = concerned.find((viewer) => !viewer.pane.hidden) ?? current;
}

function jump(item) {
  item.closest("details")?.setAttribute("open", "");
  const concerned = select(item);
  reveal(concerned);
  for (const viewer of concerned) viewer.goToMarks();
}

// A part was clicked in a drawing, which therefore stays where it is.
function pick(ref, source) {
  const item = all("[data-ref]").find((button) => button.dataset.ref === ref);
  if (!item) return;
  search.value = "";
  search.dispatchEvent(new Event("input"));
  showPanel("parts");
  for (const viewer of select(item)) if (viewer !== source) viewer.goToMarks();
}

function step(by) {
  const items = all("[data-places]").filter((item) => !item.closest("[hidden]"));
  const now = items.findIndex((item) => item.hasAttribute("aria-current"));
  const next = items.at(now < 0 ? Math.min(by, 0) : (now + by) % items.length);
  if (next) jump(next);
}

function filterParts() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const row of all("#parts .row")) {
    row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
  }
  const nothing = document.querySelector(".nothing");
  nothing.hidden = !search.value.trim() || all("#parts .row").some((row) => !row.hidden);
  nothing.textContent = `Nothing matches “${search.value.trim()}”.`;
}

// Says whether the key is one that scrolls. The browser alone would not scroll from a tab or the search box.
function scrollList(key) {
  const page = 0.85 * list.clientHeight;
  const pixels = { ArrowUp: -40, ArrowDown: 40, PageUp: -page, PageDown: page }[key];
  if (pixels) list.scrollBy(0, pixels);
  return Boolean(pixels);
}

for (const tab of all("[data-panel]")) tab.onclick = () => showPanel(tab.dataset.panel);
for (const button of all("[data-layout]")) {
  button.onclick = () => {
    isLayoutChosen = true;
    showLayout(button.dataset.layout);
  };
}
const fold = document.getElementById("fold");
fold.onclick = () => fold.setAttribute("aria-pressed", fold.getAttribute("aria-pressed") !== "true");
for (const item of all("[data-places]")) item.onclick = () => jump(item);
for (const viewer of viewers) {
  for (const type of ["pointerenter", "focusin"]) viewer.pane.addEventListener(type, () => (current = viewer));
}
search.oninput = filterParts;
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog")) return;
  if (event.target.closest("aside") && scrollList(event.key)) return event.preventDefault();
  if (event.target === search) return;
  if (event.key === "n" || event.key === "p") step(event.key === "n" ? 1 : -1);
  else if (event.key === "Escape") select(null);
  else if (current?.press(event.key)) event.preventDefault();
};

showPanel(document.getElementById("changes") && !document.querySelector("#verdict.failed") ? "changes" : "findings");
showLayout(viewers[0]?.pane.id);
const firstError = document.querySelector("#findings .error [data-places]");
if (firstError) jump(firstError);


// Marks the changes on the drawings, and shows each drawing as it was before them.

const SIGNS = { added: "+", removed: "−", changed: "Δ" };
const changes = JSON.parse(document.getElementById("change-data")?.textContent ?? '{"marks": [], "earlier": {}}');
const changeItems = all("#changes .item");

function listChangeMarks(number, when) {
  return changes.marks.filter((mark) => mark.view === number && [when, "both"].includes(mark.when));
}

function cornerOf(mark) {
  return mark.path.match(/-?[\d.]+/g).slice(0, 2).map(Number);
}

function drawChange(mark) {
  const group = shape("g", { class: `${mark.state} ${mark.ref && "part"}` });
  group.append(shape("path", { class: "halo", d: mark.path }), shape("path", { d: mark.path }));
  return Object.assign(group, { mark });
}

function drawNamedChange(mark) {
  const group = drawChange(mark);
  const label = group.appendChild(shape("g", { transform: `translate(${cornerOf(mark)})` }));
  const textContent = `${SIGNS[mark.state]} ${mark.ref}`.trim();
  // What went is named below its corner, since what came often takes its place.
  label.append(Object.assign(shape("text", mark.state === "removed" ? { x: -4, y: 12, "text-anchor": "end" } : { y: -5 }), { textContent }));
  return group;
}

// The past is a second picture with the viewer's own view. It lies over today's, or beside it.
class ChangeLayer {
  constructor(viewer) {
    this.viewer = viewer;
    viewer.pane.append(document.querySelector("#changes template").content.cloneNode(true));
    this.past = viewer.pane.querySelector(".then");
    this.layers = {
      before: this.past.querySelector(".diff"),
      after: viewer.svg.insertBefore(shape("g", { class: "diff" }), viewer.svg.querySelector(".marks")),
    };
    for (const tab of viewer.tabs) tab.classList.toggle("differs", changes.marks.some((mark) => mark.view === Number(tab.dataset.view)));
    new MutationObserver(() => this.draw()).observe(viewer.svg, { attributeFilter: ["viewBox"] });
    viewer.listen(this.past);
    viewer.pane.addEventListener("pointerup", (event) => this.tap(event), true);
  }

  draw() {
    const { pane, svg, scale, number } = this.viewer;
    const earlier = this.past.querySelector(".earlier");
    const isPastShown = document.body.dataset.time !== "after";
    pane.style.setProperty("--pixel", 1 / scale);
    if (svg.hasAttribute("viewBox")) this.past.setAttribute("viewBox", svg.getAttribute("viewBox"));
    if (this.number !== number) {
      this.number = number;
      for (const [when, layer] of Object.entries(this.layers)) layer.replaceChildren(...listChangeMarks(number, when).map(drawNamedChange));
      earlier.replaceChildren();
    }
    for (const group of this.layers.before.children) {
      group.classList.toggle("chosen", group.mark.items.some((item) => changeItems[item].hasAttribute("aria-current")));
    }
    if (isPastShown && !earlier.firstChild) this.drawPast(earlier.appendChild(shape("g", { "aria-busy": true })));
  }

  async drawPast(holder) {
    const packed = changes.earlier[this.number];
    holder.innerHTML = await (packed ? unpacked(packed) : markupOf(this.viewer.view));
    holder.removeAttribute("aria-busy");
  }

  // The viewer knows only today's parts and nets, so it gets no tap that is on the past or on a mark.
  tap(event) {
    if (!this.viewer.pointers.has(event.pointerId) || this.viewer.travel >= TAP_SLACK) return;
    const isPast = this.past.contains(event.target);
    const layer = this.layers[isPast ? "before" : "after"];
    const hit = document.elementsFromPoint(event.clientX, event.clientY).find((element) => layer.contains(element));
    const isCovered = hit?.matches("path") && !isPast && this.viewer.partAt(event);
    const mark = !isCovered && hit?.closest(".diff > g").mark;
    if (mark || isPast) this.viewer.travel = Infinity;
    if (!mark) return;
    showPanel("changes");
    for (const viewer of select(changeItems[mark.items[0]])) if (viewer !== this.viewer) viewer.goToMarks();
  }
}

function compareDrawings() {
  const layers = viewers.map((viewer) => new ChangeLayer(viewer));
  const isAt = (when) => document.body.dataset.time === when;
  const showTime = (when) => {
    document.body.dataset.time = when;
    for (const button of all("[data-when]")) button.setAttribute("aria-pressed", button.dataset.when === when);
    for (const layer of layers) layer.draw();
  };
  const showMarks = (isShown) => all(".legend").forEach((legend) => legend.setAttribute("aria-pressed", isShown));
  for (const button of all("[data-when]")) button.onclick = () => showTime(button.dataset.when);
  for (const legend of all(".legend")) legend.onclick = () => showMarks(legend.getAttribute("aria-pressed") !== "true");

  // What was removed can be seen only before. Findings, parts and nets are today's.
  new MutationObserver(() => {
    const item = document.querySelector("aside [aria-current]");
    const isPast = item?.matches("#changes .removed") || (isAt("before") && (!item || item.matches("#changes :not(.added)")));
    showTime(isAt("both") ? "both" : isPast ? "before" : "after");
  }).observe(document.querySelector("aside"), { subtree: true, attributeFilter: ["aria-current"] });
  document.getElementById("nets")?.addEventListener("click", () => isAt("before") && showTime("after"));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "b" || event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
    showTime(isAt("before") ? "after" : "before");
  });
  showTime("after");
  showMarks(true);
}

if (document.getElementById("changes")) compareDrawings();


// Marks the changes on the drawings, and shows each drawing as it was before them.

const SIGNS = { added: "+", removed: "−", changed: "Δ" };

class ChangeLayer {
  constructor(viewer, { marks, earlier }, items) {
    Object.assign(this, { viewer, marks, earlier, items });
    this.past = shape("g", { class: "earlier" });
    this.layer = shape("g", { class: "diff" });
    viewer.svg.querySelector(".drawing").after(this.past);
    viewer.svg.append(this.layer);
    viewer.pane.append(document.querySelector("#changes template").content.cloneNode(true));
    for (const tab of viewer.tabs) tab.classList.toggle("differs", marks.some((mark) => mark.view === Number(tab.dataset.view)));
    new MutationObserver(() => this.draw()).observe(viewer.svg, { attributeFilter: ["viewBox"] });
    viewer.pane.addEventListener("pointerup", (event) => this.tap(event), true);
  }

  get isPast() {
    return this.viewer.pane.classList.contains("past");
  }

  draw() {
    this.layer.style.setProperty("--pixel", 1 / this.viewer.scale);
    if (this.number !== this.viewer.number) {
      this.number = this.viewer.number;
      this.layer.replaceChildren(...this.marks.filter((mark) => mark.view === this.number).map((mark) => this.drawMark(mark)));
      this.past.replaceChildren();
    }
    for (const group of this.layer.children) {
      group.classList.toggle("chosen", this.isPast && group.mark.items.some((item) => this.items[item].hasAttribute("aria-current")));
    }
    if (this.isPast && !this.past.firstChild && this.number in this.earlier) this.drawPast(this.number);
  }

  drawMark(mark) {
    const group = shape("g", { class: `${mark.state} ${mark.when} ${mark.ref && "part"}` });
    const [x, y] = mark.path.match(/-?[\d.]+/g);
    const label = shape("g", { transform: `translate(${x} ${y})` });
    const textContent = `${SIGNS[mark.state]} ${mark.ref}`.trim();
    // What went is named below its corner, since what came often takes its place.
    label.append(Object.assign(shape("text", mark.state === "removed" ? { x: -4, y: 12, "text-anchor": "end" } : { y: -5 }), { textContent }));
    group.append(shape("path", { class: "halo", d: mark.path }), shape("path", { d: mark.path }), label);
    return Object.assign(group, { mark });
  }

  async drawPast(number) {
    const holder = this.past.appendChild(shape("g", { "aria-busy": true }));
    holder.innerHTML = await unpacked(this.earlier[number]);
    holder.removeAttribute("aria-busy");
  }

  // The viewer knows only today's parts and nets, so it gets no tap that is on the past or on a mark.
  tap(event) {
    if (!this.viewer.pointers.has(event.pointerId) || this.viewer.travel >= TAP_SLACK) return;
    const hit = document.elementsFromPoint(event.clientX, event.clientY).find((element) => this.layer.contains(element));
    const isCovered = hit?.matches("path") && !this.isPast && this.viewer.partAt(event);
    const mark = !isCovered && hit?.closest(".diff > g").mark;
    if (mark || this.isPast) this.viewer.travel = Infinity;
    if (!mark) return;
    showPanel("changes");
    for (const viewer of select(this.items[mark.items[0]])) if (viewer !== this.viewer) viewer.goToMarks();
  }
}

function compareDrawings(data) {
  const items = all("#changes .item");
  const layers = viewers.map((viewer) => new ChangeLayer(viewer, data, items));
  const showTime = (when) => {
    for (const button of all("[data-when]")) button.setAttribute("aria-pressed", button.dataset.when === when);
    for (const layer of layers) {
      layer.viewer.pane.classList.toggle("past", when === "before");
      layer.draw();
    }
  };
  const showMarks = (isShown) => all(".legend").forEach((legend) => legend.setAttribute("aria-pressed", isShown));
  for (const button of all("[data-when]")) button.onclick = () => showTime(button.dataset.when);
  for (const legend of all(".legend")) legend.onclick = () => showMarks(legend.getAttribute("aria-pressed") !== "true");

  // What was removed can be seen only before. Findings, parts and nets are today's.
  new MutationObserver(() => {
    const item = document.querySelector("aside [aria-current]");
    const isPast = item?.matches("#changes .removed") || (layers[0]?.isPast && (!item || item.matches("#changes :not(.added)")));
    showTime(isPast ? "before" : "after");
  }).observe(document.querySelector("aside"), { subtree: true, attributeFilter: ["aria-current"] });
  document.getElementById("nets")?.addEventListener("click", () => showTime("after"));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "b" || event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
    showTime(layers[0]?.isPast ? "after" : "before");
  });
  showTime("after");
  showMarks(true);
}

if (document.getElementById("change-data")) compareDrawings(JSON.parse(document.getElementById("change-data").textContent));

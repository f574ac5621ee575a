// One pane: shows a view, pans and zooms it, and marks places on it. Boxes are [left, top, right, bottom] in mm.

const LEAST_SPAN = { sheet: 70, board: 26 }; // mm around a place, so that it is seen among its neighbours
const MOST_PIXELS_PER_MM = 1000;
const TAP_SLACK = 5; // px
const RING = 24; // px
const DOUBLE_CLICK = 350; // ms

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function markupOf(view) {
  return view.plain ?? unpacked(view.packed);
}

function shape(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function around(boxes) {
  return [Math.min, Math.min, Math.max, Math.max].map((pick, side) => pick(...boxes.map((box) => box[side])));
}

function surroundings([left, top, right, bottom], kind) {
  const [x, y] = [right - left, bottom - top].map((size) => Math.max(LEAST_SPAN[kind] - size, size / 3) / 2);
  return [left - x, top - y, right + x, bottom + y];
}

function mirror([left, top, right, bottom]) {
  return [-right, top, -left, bottom];
}

function isPoint([left, top, right, bottom]) {
  return left === right && top === bottom;
}

function area([left, top, right, bottom]) {
  return (right - left) * (bottom - top);
}

// Rings points and frames boxes, at so many pixels to the mm. Two points are the ends of an open connection.
function drawPlaces(boxes, scale, radius) {
  const gap = 5 / scale;
  const shapes = boxes.flatMap((box) => {
    const [left, top, right, bottom] = box;
    if (isPoint(box)) return [radius, 1].map((pixels) => shape("circle", { cx: left, cy: top, r: pixels / scale }));
    const [width, height] = [right - left + 2 * gap, bottom - top + 2 * gap];
    return shape("rect", { x: left - gap, y: top - gap, width, height, rx: gap });
  });
  if (boxes.length !== 2 || !boxes.every(isPoint)) return shapes;
  const [[x1, y1], [x2, y2]] = boxes;
  return [...shapes, shape("line", { x1, y1, x2, y2 })];
}

class Viewer {
  constructor(pane, views, onPick) {
    Object.assign(this, { pane, views, onPick, places: [], pointers: new Map(), x: 0, y: 0, scale: 1 });
    this.svg = pane.querySelector("svg");
    this.tabs = [...pane.querySelectorAll("[data-view]")];
    for (const tab of this.tabs) tab.onclick = () => this.show(Number(tab.dataset.view));
    for (const button of pane.querySelectorAll("[data-key]")) button.onclick = () => this.press(button.dataset.key);
    const silk = pane.querySelector("#silk");
    silk?.addEventListener("click", () => silk.setAttribute("aria-checked", silk.getAttribute("aria-checked") !== "true"));
    this.listen(this.svg);
    new ResizeObserver(() => this.draw()).observe(this.svg);
    this.show(Number(this.tabs[0].dataset.view));
  }

  // A second picture of the same size and view can steer it too.
  listen(svg) {
    svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    svg.onpointerdown = (event) => this.down(event);
    svg.onpointermove = (event) => this.move(event);
    svg.onpointerup = svg.onpointercancel = (event) => this.up(event);
    svg.ondblclick = (event) => {
      this.dropClick();
      this.zoom(2, event);
    };
  }

  get view() {
    return this.views[this.number];
  }

  get marked() {
    return this.places.filter(([number]) => number === this.number).map(([, box]) => box);
  }

  // Marks those of the places that are this pane's, and says whether there are any.
  mark(places) {
    this.places = places.filter(([number]) => this.views[number].kind === this.pane.id);
    for (const tab of this.tabs) {
      tab.classList.toggle("marked", this.places.some(([number]) => number === Number(tab.dataset.view)));
    }
    this.draw();
    return this.places.length > 0;
  }

  goToMarks() {
    if (!this.places.length) return;
    this.show(this.marked.length ? this.number : this.places[0][0]);
    this.frame(surroundings(around(this.marked), this.pane.id));
  }

  async show(number) {
    const before = this.view;
    this.number = number;
    for (const tab of this.tabs) tab.setAttribute("aria-pressed", Number(tab.dataset.view) === number);
    this.pane.querySelector("[aria-pressed=true]").scrollIntoView({ block: "nearest", inline: "nearest" });
    if (before?.kind === "board") this.stay(before.mirrored !== this.view.mirrored);
    else this.frame(this.marked.length ? surroundings(around(this.marked), this.pane.id) : this.view.extent);
    if (before === this.view) return;
    this.pane.dispatchEvent(new Event("shown"));
    const drawing = this.svg.querySelector(".drawing");
    drawing.replaceChildren();
    const markup = await markupOf(this.view);
    if (number === this.number) drawing.innerHTML = markup;
  }

  // The same piece of the board stays in sight on another side or layer.
  stay(isTurned) {
    if (isTurned) this.x = -this.x;
    this.frame(isTurned && this.framed ? mirror(this.framed) : this.framed);
  }

  // The box stays in sight, whatever becomes of the pane's size, until the reader pans or zooms.
  frame(box) {
    this.framed = box;
    this.draw();
  }

  scaleFor([left, top, right, bottom]) {
    const { width, height } = this.svg.getBoundingClientRect();
    return 0.94 * Math.min(width / (right - left), height / (bottom - top));
  }

  draw() {
    const { width, height } = this.svg.getBoundingClientRect();
    if (!width || !height) return;
    if (this.framed) {
      const [left, top, right, bottom] = this.framed;
      Object.assign(this, { x: (left + right) / 2, y: (top + bottom) / 2, scale: this.scaleFor(this.framed) });
    }
    const [across, down] = [width / this.scale, height / this.scale];
    this.svg.setAttribute("viewBox", [this.x - across / 2, this.y - down / 2, across, down].join(" "));
    this.svg.querySelector(".marks").replaceChildren(...drawPlaces(this.marked, this.scale, RING));
  }

  pointAt({ clientX, clientY, target }) {
    const svg = target.closest("svg") ?? this.svg;
    return new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  }

  partAt(event) {
    const { x, y } = this.pointAt(event);
    const under = this.view.parts.filter(([, box]) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3]);
    return under.sort((a, b) => area(a[1]) - area(b[1]))[0]?.[0];
  }

  pan(right, down) {
    this.x += right / this.scale;
    this.y += down / this.scale;
    this.frame(null);
  }

  // What lies under the pointer, or else in the middle, stays where it is.
  zoom(factor, pointer) {
    const fixed = pointer ? this.pointAt(pointer) : this;
    const scale = Math.min(MOST_PIXELS_PER_MM, Math.max(this.scaleFor(this.view.extent) / 3, this.scale * factor));
    this.x = fixed.x + ((this.x - fixed.x) * this.scale) / scale;
    this.y = fixed.y + ((this.y - fixed.y) * this.scale) / scale;
    this.scale = scale;
    this.frame(null);
  }

  turn(by) {
    const now = this.tabs.findIndex((tab) => Number(tab.dataset.view) === this.number);
    this.tabs.at((now + by) % this.tabs.length).click();
  }

  // Says whether the key means anything.
  press(key) {
    const action = {
      "+": () => this.zoom(1.5),
      "=": () => this.zoom(1.5),
      "-": () => this.zoom(1 / 1.5),
      0: () => this.frame(this.view.extent),
      ArrowLeft: () => this.pan(-80, 0),
      ArrowRight: () => this.pan(80, 0),
      ArrowUp: () => this.pan(0, -80),
      ArrowDown: () => this.pan(0, 80),
      PageUp: () => this.turn(-1),
      PageDown: () => this.turn(1),
    }[key];
    action?.();
    return Boolean(action);
  }

  // A pinch on a touchpad arrives as small turns of the wheel with Ctrl held.
  wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    this.zoom(Math.exp(-Math.max(-200, Math.min(200, pixels)) / 400), event);
  }

  down(event) {
    if (event.button > 1) return;
    this.dropClick();
    event.currentTarget.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, event);
    this.travel = this.pointers.size > 1 ? Infinity : 0;
  }

  move(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) {
      const { ref, net } = this.under(event);
      this.pane.querySelector("output").value = net ? `Net ${net.name}` : (ref ?? "");
      return;
    }
    const [right, down] = [last.clientX - event.clientX, last.clientY - event.clientY];
    this.travel += Math.hypot(right, down);
    this.pointers.set(event.pointerId, event);
    const other = [...this.pointers.values()].find((pointer) => pointer !== event);
    if (!other) return this.pan(right, down);
    const reach = (pointer) => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) || 1;
    this.zoom(reach(event) / reach(last), other);
  }

  up(event) {
    const wasDown = this.pointers.delete(event.pointerId);
    if (wasDown && event.type === "pointerup" && this.travel < TAP_SLACK) this.click(event);
  }

  under(event) {
    const ref = this.partAt(event);
    return { ref, net: this.netAt?.(event, Boolean(ref)) };
  }

  // It waits, because the first half of a double click must not change what is marked.
  click(event) {
    const { ref, net } = this.under(event);
    this.pane.setAttribute("aria-busy", true);
    this.waiting = setTimeout(() => {
      this.dropClick();
      this.onFollow(net, this);
      if (!net) this.onPick(ref, this);
    }, DOUBLE_CLICK);
  }

  dropClick() {
    clearTimeout(this.waiting);
    this.pane.removeAttribute("aria-busy");
  }
}

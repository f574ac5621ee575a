
// Follows a net on both drawings. A trace is what the net has on one sheet or one copper layer.

const MOST_NETS_LISTED = 30;
const NET_SLACK = 5; // px to either side of a line
const netCard = document.getElementById("net");
const probe = document.createElement("canvas").getContext("2d");
let nets = [];
let followed;

// Only a hit on the copper itself wins over a part, and a pour never does.
function netAt(viewer, event, isOnPart) {
  const point = viewer.pointAt(event);
  const [x, y] = [viewer.view.mirrored ? -point.x : point.x, point.y];
  const here = nets.filter((net) => net.traces[viewer.view.surface]);
  const find = (holds) => here.find((net) => holds(pathsOf(net.traces[viewer.view.surface])));
  const within = (slack) => (paths) =>
    probe.isPointInPath(paths.areas, x, y) ||
    paths.lines.some(([width, path]) => {
      Object.assign(probe, { lineWidth: width + 2 * slack, lineCap: "round" });
      return probe.isPointInStroke(path, x, y);
    });
  const exact = find(within(0));
  if (exact || isOnPart) return exact;
  return find(within(NET_SLACK / viewer.scale)) ?? find((paths) => probe.isPointInPath(paths.pours, x, y));
}

function pathsOf(trace) {
  return (trace.paths ??= {
    areas: new Path2D(trace.areas),
    pours: new Path2D(trace.pours),
    lines: trace.lines.map(([width, d]) => [width, new Path2D(d)]),
  });
}

function drawTrace(trace, isBeneath) {
  const group = shape("g", { class: isBeneath ? "beneath" : "here" });
  if (!isBeneath) group.append(shape("path", { class: "pours", d: trace.pours }));
  group.append(shape("path", { class: "areas", d: trace.areas }));
  group.append(...trace.lines.map(([width, d]) => shape("path", { class: "lines", d, "stroke-width": width })));
  return group;
}

function tracesIn(viewer) {
  const surfaces = new Set(viewer.tabs.map((tab) => views[tab.dataset.view].surface));
  return Object.entries(followed?.traces ?? {}).filter(([surface]) => surfaces.has(surface));
}

// The board also shows, faintly, where the net runs on its other layers.
function drawNet(viewer) {
  const own = followed?.traces[viewer.view.surface];
  const others = viewer.pane.id === "board" ? tracesIn(viewer).filter(([, trace]) => trace !== own) : [];
  const layer = viewer.svg.querySelector(".net");
  layer.setAttribute("transform", `scale(${viewer.view.mirrored ? -1 : 1} 1)`);
  layer.replaceChildren(...others.map(([, trace]) => drawTrace(trace, true)), ...(own ? [drawTrace(own)] : []));
  for (const tab of viewer.tabs) tab.classList.toggle("traced", Boolean(followed?.traces[views[tab.dataset.view].surface]));
}

function goToNet(viewer) {
  const tab = viewer.pane.querySelector(".traced[aria-pressed=true]") ?? viewer.pane.querySelector(".traced");
  if (!tab) return;
  viewer.show(Number(tab.dataset.view));
  const shown = tracesIn(viewer).filter(([surface]) => viewer.pane.id === "board" || surface === viewer.view.surface);
  const box = around(shown.map(([, trace]) => trace.box));
  viewer.frame(surroundings(viewer.view.mirrored ? mirror(box) : box, viewer.pane.id));
}

// The drawing in which it was clicked stays where it is.
function follow(net, source) {
  followed = net;
  netCard.hidden = !net;
  netCard.querySelector("strong").textContent = net?.name ?? "";
  netCard.querySelector("p").textContent = net?.figures.join("\n") ?? "";
  for (const viewer of viewers) drawNet(viewer);
  for (const viewer of viewers) if (viewer !== source) goToNet(viewer);
}

function matchingNets() {
  const text = search.value.trim().toLowerCase();
  const found = text ? nets.filter((net) => net.name.toLowerCase().includes(text)) : [];
  return found.sort((a, b) => a.name.length - b.name.length);
}

function listNets() {
  const found = matchingNets();
  const list = document.getElementById("nets");
  list.replaceChildren();
  for (const net of found.slice(0, MOST_NETS_LISTED)) {
    const item = Object.assign(document.createElement("button"), { className: "item", textContent: `Net ${net.name}` });
    item.append(Object.assign(document.createElement("small"), { textContent: net.figures[0] }));
    item.onclick = () => {
      follow(net);
      reveal(viewers.filter((viewer) => tracesIn(viewer).length));
    };
    list.append(item);
  }
  if (found.length > MOST_NETS_LISTED) {
    const textContent = `And ${found.length - MOST_NETS_LISTED} more nets. Type more of the name.`;
    list.append(Object.assign(document.createElement("p"), { className: "lead", textContent }));
  }
}

for (const viewer of viewers) {
  viewer.netAt = (event, isOnPart) => netAt(viewer, event, isOnPart);
  viewer.onFollow = follow;
  viewer.pane.addEventListener("shown", () => drawNet(viewer));
}
netCard.querySelector("button").onclick = () => follow();
search.addEventListener("input", listNets);
search.addEventListener("keydown", (event) => event.key === "Enter" && document.querySelector("#nets button")?.click());
document.addEventListener("keydown", (event) => event.key === "Escape" && follow());
unpacked(JSON.parse(document.getElementById("net-data").textContent)).then((text) => {
  nets = JSON.parse(text);
  netCard.removeAttribute("aria-busy");
});

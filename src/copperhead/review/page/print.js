
// Lays out every drawing for paper, with numbered marks that the lists refer to, and opens the lists. A browser
// prints without waiting, so the drawings are unpacked beforehand. Sizes are in px of the printed page.

const PAPER = { width: 960, height: 660, margin: 10 }; // the picture's room on A4 and Letter
const PRINTED_RING = 9;
const FIELD_ROOM = 5; // mm around a symbol, where its reference and value are
const CALLOUT = { height: 15, letter: 7, reaches: [24, 42, 60, 80, 105] };
const forPaper = { now: [], before: {} };
const openedForPaper = [];
const markedFindings = all("#findings details:not(.note, .waived) [data-places]").map((item) => ({ item, places: JSON.parse(item.dataset.places) }));

// Findings and changes are counted in one row, since a letter before the number would read as a reference.
function numberEntries() {
  const entries = [
    ...markedFindings.map(({ item }) => item),
    ...changeItems.filter((_, index) => changes.marks.some((mark) => mark.items.includes(index))),
  ];
  entries.forEach((item, index) => (item.querySelector("span").dataset.number = index + 1));
}

function numberOf(item) {
  return Number(item.querySelector("span").dataset.number);
}

// Such as "1–3, 7".
function wordNumbers(numbers) {
  const runs = [];
  for (const number of [...new Set(numbers)].sort((a, b) => a - b)) {
    if (runs.at(-1)?.at(-1) === number - 1) runs.at(-1).push(number);
    else runs.push([number]);
  }
  return runs.map((run) => (run.length > 2 ? `${run[0]}–${run.at(-1)}` : run.join(", "))).join(", ");
}

function overlap(a, b) {
  return a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
}

// Marks of one kind at one spot share a label. It takes the nearest room that covers the fewest labels, then parts.
function drawCallouts(spots, parts, scale, sight) {
  const shared = new Map();
  for (const { at, kind, items } of spots) {
    const key = `${kind} ${at.map((mm) => Math.round((mm * scale) / 4))}`;
    if (!shared.has(key)) shared.set(key, { at, kind, numbers: [] });
    shared.get(key).numbers.push(...items.map(numberOf));
  }
  const boxAt = ([x, y], across, down) => [x - across / scale, y - down / scale, x + across / scale, y + down / scale];
  const taken = [...shared.values()].map(({ at }) => boxAt(at, PRINTED_RING, PRINTED_RING));
  const [leaders, labels] = [[], []];
  for (const { at, kind, numbers } of shared.values()) {
    const textContent = `${SIGNS[kind] ?? ""} ${wordNumbers(numbers)}`.trim();
    const half = (textContent.length * CALLOUT.letter) / 2 + 4;
    const range = boxAt(at, CALLOUT.reaches.at(-1) + 2 * half, CALLOUT.reaches.at(-1) + CALLOUT.height);
    const [nearLabels, nearParts] = [taken, parts].map((boxes) => boxes.filter((box) => overlap(box, range)));
    let best;
    for (const reach of CALLOUT.reaches) {
      for (let turn = 0; turn < 12 && best?.cost !== 0; turn++) {
        const angle = ((turn + 7.5) * Math.PI) / 6;
        const middle = [at[0] + (Math.cos(angle) * (reach + half - 8)) / scale, at[1] + (Math.sin(angle) * reach) / scale];
        const box = boxAt(middle, half + 1, CALLOUT.height / 2 + 1);
        const covers = (boxes) => boxes.filter((other) => overlap(box, other)).length;
        const isInSight = area(around([box, sight])) <= area(sight);
        const cost = isInSight ? covers(nearLabels) + Math.min(covers(nearParts), 1) / 2 : Infinity;
        if (!best || cost < best.cost) best = { cost, middle, box };
      }
    }
    taken.push(best.box);
    const [x2, y2] = best.middle;
    leaders.push(...["halo", kind].map((name) => shape("line", { class: name, x1: at[0], y1: at[1], x2, y2 })));
    const label = shape("g", { class: kind, transform: `translate(${x2} ${y2}) scale(${1 / scale})` });
    label.append(
      shape("rect", { x: -half, y: -CALLOUT.height / 2, width: 2 * half, height: CALLOUT.height, rx: CALLOUT.height / 2 }),
      Object.assign(shape("text", { y: 4 }), { textContent }),
    );
    labels.push(label);
  }
  return [...leaders, ...labels];
}

// Shows a box of a drawing in a picture so many px wide.
function drawForPaper(svg, view, markup, box, width, marks, findings) {
  const sizes = [width, PAPER.height];
  const scale = Math.min(...sizes.map((size, axis) => (size - 2 * PAPER.margin) / (box[axis + 2] - box[axis])));
  const [left, top] = sizes.map((size, axis) => (box[axis] + box[axis + 2] - size / scale) / 2);
  const [across, down] = sizes.map((size) => size / scale);
  svg.setAttribute("viewBox", [left, top, across, down].join(" "));
  svg.innerHTML = markup;
  const layer = (name, shapes) => svg.appendChild(shape("g", { class: name })).append(...shapes);
  layer("diff", marks.map(drawChange));
  layer("marks", findings.flatMap(({ boxes }) => drawPlaces(boxes, scale, PRINTED_RING)));
  const spots = [
    ...findings.flatMap(({ item, boxes }) => boxes.map((each) => ({ at: each.slice(0, 2), kind: "finding", items: [item] }))),
    ...marks.map((mark) => ({ at: cornerOf(mark), kind: mark.state, items: mark.items.map((index) => changeItems[index]) })),
  ];
  const room = view.kind === "sheet" ? FIELD_ROOM : 0;
  const parts = view.parts.map(([, each]) => each.map((mm, side) => (side < 2 ? mm - room : mm + room)));
  layer("callouts", drawCallouts(spots, parts, scale, [left, top, left + across, top + down]));
}

function drawFigure(figure) {
  const number = Number(figure.dataset.drawing);
  const [first, second] = figure.querySelectorAll("svg");
  const [view, markup, marks] = [views[number], forPaper.now[number], listChangeMarks(number, "after")];
  if (second) {
    const earlier = listChangeMarks(number, "before");
    const box = surroundings(around([...earlier, ...marks].map((mark) => mark.box)), view.kind);
    drawForPaper(first, view, forPaper.before[number], box, PAPER.width / 2, earlier, []);
    drawForPaper(second, view, markup, box, PAPER.width / 2, marks, []);
    return;
  }
  const findings = markedFindings.map(({ item, places }) => ({ item, boxes: places.filter(([view]) => view === number).map(([, box]) => box) }));
  drawForPaper(first, view, markup, view.extent, PAPER.width, marks, findings);
}

for (const tab of all("[data-panel]")) document.getElementById(tab.dataset.panel).dataset.title = tab.firstChild.data;
numberEntries();

addEventListener("beforeprint", () => {
  openedForPaper.push(...all(".panels details:not([open])"));
  for (const group of openedForPaper) group.open = true;
  all("#drawings[data-ready] figure").forEach(drawFigure);
});

addEventListener("afterprint", () => {
  for (const group of openedForPaper.splice(0)) group.open = false;
  for (const svg of all("#drawings > figure > svg")) svg.replaceChildren();
});

Promise.all([
  ...views.map(async (view, number) => (forPaper.now[number] = await markupOf(view))),
  ...Object.entries(changes.earlier).map(async ([number, packed]) => (forPaper.before[number] = await unpacked(packed))),
]).then(() => (document.getElementById("drawings").dataset.ready = ""));

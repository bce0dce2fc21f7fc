// The plot: regions, islands, dots and mistakes.

const WITH_RIM = 2.1; // how far a cross reaches, in its radii

function toPlot({ low, high, size }, [x, y]) {
  return [((x - low[0]) / (high[0] - low[0])) * size[0], ((high[1] - y) / (high[1] - low[1])) * size[1]];
}

// A pixel of the screen, in the plot's units.
const pixel = (data) => data.size[0] / Math.max(byId("field").clientWidth, 240);

function dotRadius(data) {
  const [boost, mostPixels] = byId("field").parentElement.clientWidth < 480 ? [1.25, 4.5] : [1, 7];
  return Math.min(boost * clamp(11 * (100 / data.points.length) ** 0.3, 4.5, 14), mostPixels * pixel(data));
}

function drawByClass(group, dots, radius) {
  classMarks.forEach((mark, label) => {
    const ofClass = dots.filter((dot) => dot.label === label);
    const marks = ofClass.map((dot) => mark(dot.at, dot.isWrong ? 1.25 * radius : radius)); // to show past a cross
    group.children[label].setAttribute("d", marks.join(""));
  });
}

// Each map is opaque and fades in over the last: outlines are never morphed.
function drawRegions(data, step) {
  const maps = byId("maps");
  if (maps.lastChild?.dataset.step === String(step)) return;
  while (maps.children.length > 1) maps.firstChild.remove();
  const { path } = data.maps[step];
  maps.append(
    svg("g", { "data-step": step },
      svg("rect", { width: "100%", height: "100%" }),
      svg("path", { d: path, transform: `scale(${1 / data.pathSteps})` })),
  );
}

// A ring is painted only outside its shore, and so covers none of its island.
function drawRings(data, step) {
  const { rings, badges } = data.maps[step];
  const transform = `scale(${1 / data.pathSteps})`;
  const everywhere = `M0 0h${data.size[0] * data.pathSteps}v${data.size[1] * data.pathSteps}H0z`;
  byId("rings").classList.toggle("many", rings.length > badges.length);
  byId("rings").replaceChildren(
    ...rings.flatMap((d, index) => [
      svg("clipPath", { id: `around-${index}` }, svg("path", { d: everywhere + d, "clip-rule": "evenodd" })),
      svg("path", { class: "ring", d, transform, "clip-path": `url(#around-${index})` }),
    ]),
  );
}

// The drawn islands that reach no more than that many pixels from their middles.
function islandsWithin(data, pixels) {
  const boxes = [...byId("rings").querySelectorAll(".ring")].map((ring, index) => {
    const { x, y, width, height } = ring.getBBox();
    const at = [x + width / 2, y + height / 2].map((value) => value / data.pathSteps);
    return { index, at, reach: Math.max(width, height) / 2 / data.pathSteps / pixel(data) };
  });
  return boxes.filter(({ reach }) => reach > 0 && reach <= pixels); // in a hidden frame, nothing has a size
}

// An island that a line or a dot could hide is drawn again over them, brighter and a little larger.
function drawSpecks(data, step) {
  const { rings, ringLabels } = data.maps[step];
  const specks = islandsWithin(data, 4).map(({ index, at, reach }) => {
    const [growth, role] = [Math.max(1, 3 / reach), "ab"[ringLabels[index]]];
    const transform = `translate(${at.map((value) => value * (1 - growth))}) scale(${growth / data.pathSteps})`;
    const draw = (style) => svg("path", { d: rings[index], transform, style });
    return {
      ring: draw(`stroke: var(--ink); stroke-linejoin: round; stroke-width: ${(3 * pixel(data) * data.pathSteps) / growth}px`),
      land: draw(`fill: color-mix(in srgb, var(--class-${role}) 60%, var(--region-${role}))`),
    };
  });
  byId("rings").append(...specks.map(({ ring }) => ring), ...specks.map(({ land }) => land));
}

// After drawRings, because the crosses decide where the islands' numbers can stand.
function drawDots(data, trial, step) {
  const dots = dotsOf(trial, step, data.size);
  const radius = dotRadius(data);
  const isNew = trial !== data.training;
  const wrong = dots.filter((dot) => dot.isWrong).map((dot) => dot.at);
  const outside = dots.filter((dot) => dot.bearing !== undefined);
  drawByClass(byId("dots"), dots, radius);
  byId("dots").classList.toggle("hollow", isNew);
  byId("field").style.setProperty("--radius", `${radius}px`);
  byId("field").style.setProperty("--pixel", `${pixel(data)}px`);
  byId("arrows").setAttribute("d", outside.map((dot) => arrowhead(dot.at, dot.bearing)).join(""));
  drawNumbers(data, step, drawCrosses(data, wrong));
  drawSpecks(data, step);
  byId("plot").setAttribute(
    "aria-label",
    `Decision regions at k = ${data.ks[step]}, with ${dots.length} ${isNew ? "new" : "training"} ` +
      `dots. Islands ringed: ${data.maps[step].islands}. Mistakes crossed: ${wrong.length}.`,
  );
}

// A cross that would touch another, or hide an island, steps aside on a line to its dot. Crosses shrink
// before they go far. Where even that is not enough, they stay on their dots and ask for a closer look.
function drawCrosses(data, dots) {
  const [largest, smallest] = [Math.max(0.86 * dotRadius(data), 2.4 * pixel(data)), 1.95 * pixel(data)];
  const tiny = islandsWithin(data, 7);
  let radius, spots;
  for (const [size, mostSteps] of [[largest, 4], [(largest + smallest) / 2, 7], [smallest, 10]]) {
    radius = size;
    const room = roomFor(data.size, WITH_RIM * radius, mostSteps);
    for (const { at } of tiny) room.block(at, pixel(data));
    spots = spread(dots, room);
    if (spots) break;
  }
  byId("crosses").classList.toggle("piled", !spots);
  spots ??= dots;
  byId("field").style.setProperty("--cross", `${radius}px`);
  byId("crosses").setAttribute("d", spots.map((spot) => cross(spot, radius)).join(""));
  const leaders = spots.map((spot, index) => (spot === dots[index] ? "" : `M${spot}L${dots[index]}`));
  byId("rings").append(svg("path", { class: "stalk leader", d: leaders.join("") }));
  return { spots, reach: WITH_RIM * radius };
}

// Those that can stay go first, so that none is pushed off its dot by one that has moved.
function spread(dots, room) {
  const spots = dots.map((dot) => room.isFree(dot) && room.takeNear(dot));
  return dots.every((dot, index) => (spots[index] ||= room.takeNear(dot))) ? spots : undefined;
}

// Each number keeps clear of the crosses, the rings, the other numbers and the point's first place.
function drawNumbers(data, step, crosses) {
  const { badges } = data.maps[step];
  if (!badges.length) return;
  const radius = clamp(data.badgeRadius, 7.5 * pixel(data), 11 * pixel(data));
  const room = roomFor(data.size, radius + pixel(data), 20);
  for (const spot of crosses.spots) room.block(spot, crosses.reach);
  const start = data.start.map((value, axis) => (value - data.axes[axis].offset) / data.axes[axis].scale);
  room.block(toPlot(data, start), 10 * pixel(data));
  for (const ring of byId("rings").querySelectorAll(".ring")) {
    for (let along = ring.getTotalLength(); along > 0; along -= radius) {
      const { x, y } = ring.getPointAtLength(along);
      room.block([x / data.pathSteps, y / data.pathSteps], 0);
    }
  }
  const spots = badges.map(([x, y]) => room.takeNear([x, y]) ?? [x, y]);
  byId("rings").append(
    ...spots.map((spot, index) => svg("path", { class: "stalk", d: `M${spot}L${badges[index].slice(2)}` })),
    ...spots.flatMap(([x, y], index) => [
      svg("circle", { cx: x, cy: y, r: radius }),
      svg("text", { x, y, style: `font-size: ${(index < 9 ? 1.45 : 1.25) * radius}px` }, index + 1),
    ]),
  );
}

// Where the middle of a square mark can still go, if the mark reaches that far to each side.
// It goes no more than `mostSteps` such reaches from where it is wanted.
function roomFor([width, height], reach, mostSteps) {
  const taken = new Uint8Array(width * height);
  const isFree = ([x, y]) =>
    Math.min(x, y, width - x, height - y) >= reach && !taken[Math.round(y) * width + Math.round(x)];
  function block([x, y], itsReach) {
    const span = (middle, end) => [-1, 1].map((side) => clamp(Math.round(middle + side * (reach + itsReach)), 0, end));
    const [[left, right], [top, bottom]] = [span(x, width), span(y, height)];
    for (let row = top; row < bottom; row++) taken.fill(1, row * width + left, row * width + right);
  }
  function nearestFree([x, y]) {
    const stride = reach / 3;
    for (let far = stride; far < mostSteps * reach; far += stride) {
      for (let angle = 0; angle < 2 * Math.PI; angle += stride / far) {
        const spot = [x + far * Math.cos(angle), y + far * Math.sin(angle)];
        if (isFree(spot)) return spot;
      }
    }
  }
  function takeNear(wanted) {
    const spot = isFree(wanted) ? wanted : nearestFree(wanted);
    if (spot) block(spot, reach);
    return spot;
  }
  return { isFree, block, takeNear };
}

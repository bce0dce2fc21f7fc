// Ties the controls to the drawings.

const whole = await unpack(byId("instrument-data").textContent);
const form = document.querySelector("#instrument form");
const field = byId("field");
const { k: slider, shown, x: xBox, y: yBox } = form.elements;
const boxes = [xBox, yBox];

// Each set of new dots goes with a split: its training dots, their scaling and their maps.
const splits = [whole, ...whole.otherSplits];
const newSets = splits.flatMap((split) => split.newSets);
const dataOfSets = splits.flatMap((split) => Array(split.newSets.length).fill({ ...whole, ...split, newSets }));
const setWord = splits.length > 1 ? "split" : "set";

let set = 0; // the video's own, then the others
let data;
let place = whole.start; // of the point, in the features' own units

function draw() {
  const step = data.ks.indexOf(slider.valueAsNumber);
  byId("k-value").textContent = slider.value;
  for (const [kind, count] of Object.entries(countsAt(data, set, step))) {
    setText(byId(`${kind}-count`), count);
  }
  drawRegions(data, step);
  drawRings(data, step);
  drawDots(data, shown.value === "new" ? data.newSets[set] : data.training, step);
  drawChart(data, set, step);
  movePoint(place);
}

function chooseSet(number) {
  const count = newSets.length;
  set = (number + count) % count;
  if (data !== dataOfSets[set]) {
    data = dataOfSets[set];
    byId("maps").replaceChildren();
    field.dispatchEvent(new CustomEvent("axes", { detail: data.axes }));
  }
  const { bestKs } = newSets[set];
  const best = bestKs.length > 4 ? `${bestKs.length} values of k` : `k\u00a0=\u00a0${bestKs.join(",\u00a0")}`;
  setText(byId("set-name"), set === 0 ? `The video’s ${setWord}` : `Other ${setWord} ${set} of ${count - 1}`);
  setText(byId("best-ks"), `Fewest new-dot mistakes: ${best}`);
  fillTable(data, set);
  draw();
  showPlace();
}

function movePoint(to) {
  place = data.axes.map(({ least, most }, axis) => clamp(to[axis], least, most));
  const scaled = data.axes.map(({ offset, scale }, axis) => (place[axis] - offset) / scale);
  drawBallot(data, scaled, slider.valueAsNumber);
}

function showPlace() {
  boxes.forEach((box, axis) => (box.value = place[axis]));
}

// So that a box shows the very value that voted, and in few digits.
function rounded(value, axis) {
  const { decimals } = data.axes[axis];
  return Number(`${Math.round(value * 10 ** decimals)}e${-decimals}`);
}

function followPointer({ clientX, clientY }) {
  const { left, bottom, width, height } = byId("plot").getBoundingClientRect();
  const shares = [(clientX - left) / width, (bottom - clientY) / height];
  const scaled = shares.map((share, axis) => data.low[axis] + share * (data.high[axis] - data.low[axis]));
  movePoint(data.axes.map(({ offset, scale }, axis) => rounded(offset + scale * scaled[axis], axis)));
  showPlace();
}

// Each key that it takes has an axis and a direction.
function followKeys(element, keys) {
  element.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const [axis, direction] = keys[event.key];
    const stride = direction * data.axes[axis].stride * (event.shiftKey ? 5 : 1);
    movePoint(place.with(axis, rounded(place[axis] + stride, axis)));
    showPlace();
  });
}

field.addEventListener("pointerdown", (event) => {
  // A finger that lands beside the point may mean to scroll the page; if not, a click follows.
  if (event.button !== 0 || (event.pointerType === "touch" && event.target !== byId("point"))) return;
  field.setPointerCapture(event.pointerId);
  followPointer(event);
});
field.addEventListener("pointermove", (event) => {
  if (field.hasPointerCapture(event.pointerId)) followPointer(event);
});
field.addEventListener("click", (event) => {
  // A screen reader's click has no place.
  if (event.detail > 0) followPointer(event);
  byId("point").focus({ preventScroll: true });
});

followKeys(byId("point"), { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, 1], ArrowDown: [1, -1] });

boxes.forEach((box, axis) => {
  followKeys(box, { ArrowUp: [axis, 1], ArrowDown: [axis, -1] });
  box.addEventListener("input", () => {
    if (Number.isFinite(box.valueAsNumber)) movePoint(place.with(axis, box.valueAsNumber));
  });
  box.addEventListener("change", showPlace);
});

for (const [id, stride] of [["previous-set", -1], ["next-set", 1]]) {
  byId(id).addEventListener("click", () => {
    if (splits.length === 1) shown.value = "new"; // or the plot would not change
    chooseSet(set + stride);
  });
}
for (const control of [slider, ...shown]) control.addEventListener("input", draw);

drawKeys();
chooseSet(0);
new ResizeObserver(draw).observe(field);
byId("instrument").removeAttribute("aria-busy");

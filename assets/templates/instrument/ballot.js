// The point with no class: its circle, its spokes, and the tally of their votes.

function drawBallot(data, point, k) {
  const { neighbours, votes, winner } = takeBallot(data, point, k);
  const [x, y] = toPlot(data, point);
  const dots = neighbours.map((dot) => ({
    at: toPlot(data, data.points[dot]).map((value, axis) => value + (data.shifts[dot]?.[axis] ?? 0)),
    label: data.labels[dot],
  }));
  const [farX, farY] = toPlot(data, data.points[neighbours.at(-1)]);
  setAll(byId("reach"), { cx: x, cy: y, r: Math.hypot(farX - x, farY - y) });
  byId("spokes").setAttribute("d", dots.map((dot) => `M${x} ${y}L${dot.at}`).join(""));
  drawByClass(byId("neighbours"), dots, 1.2 * dotRadius(data));
  byId("point").style.left = `${(100 * x) / data.size[0]}%`;
  byId("point").style.top = `${(100 * y) / data.size[1]}%`;
  drawTally(votes, winner, k);
  const score = k === 1 ? "like its nearest dot" : `by ${votes[winner]} votes to ${votes[1 - winner]}`;
  const name = byId("point").getAttribute("aria-label").toLowerCase();
  setText(byId("verdict"), `The ${name} gets class ${data.classNames[winner]}, ${score}.`);
}

function drawTally(votes, winner, k) {
  document.querySelectorAll(".tally > div").forEach((row, label) => {
    const { width } = row.querySelector("svg").getBoundingClientRect();
    const pitch = Math.min(19, width / k);
    setAll(row.querySelector("svg"), { viewBox: `0 0 ${width} 22`, preserveAspectRatio: "xMinYMid" });
    const mark = (_, index) => classMarks[label]([(index + 0.5) * pitch, 11], 0.34 * pitch);
    row.querySelector("path").setAttribute("d", Array.from({ length: votes[label] }, mark).join(""));
    row.querySelector(".votes").textContent = votes[label];
    row.classList.toggle("winner", label === winner);
  });
}

// A screen reader reads out a live region whenever it is written, even with the same words.
function setText(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

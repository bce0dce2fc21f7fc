// Both mistake curves, and the table that says the same in numbers.

function roundStep(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 4, 1)));
  return [1, 2, 5, 10].map((each) => each * power).find((step) => 5 * step >= most);
}

// Drawn in pixels, so that its text is the same size at every width. The view box fits it to paper.
function drawChart(data, set, step) {
  const chart = byId("chart");
  const { width, height } = chart.getBoundingClientRect();
  const [own, ...others] = data.newSets;
  const shown = set === 0 ? [own] : data.newSets;
  const most = Math.max(1, ...[data.training, ...shown].flatMap((trial) => trial.mistakes));
  const gap = roundStep(most);
  const top = Math.ceil(most / gap) * gap;
  const left = 16 + 8 * String(top).length;
  const x = (index) => left + (index / (data.ks.length - 1)) * (width - left - 8);
  const y = (count) => 8 + (1 - count / top) * (height - 34);
  const curve = (kind, counts) =>
    svg("polyline", { class: kind, points: counts.map((count, at) => [x(at), y(count)]).join(" ") });
  const levels = Array.from({ length: top / gap + 1 }, (_, index) => index * gap);
  const curves = Object.entries({ training: data.training, new: data.newSets[set] });
  chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
  chart.replaceChildren(
    ...levels.flatMap((level) => [
      svg("path", { class: "level", d: `M${left} ${y(level)}H${width - 8}` }),
      svg("text", { x: left - 12, y: y(level) + 4, "text-anchor": "end" }, level),
    ]),
    svg("text", { x: left, y: height - 4 }, "k = 1"),
    svg("text", { x: width - 8, y: height - 4, "text-anchor": "end" }, `k = ${data.ks.at(-1)}`),
    svg("path", { class: "cursor", d: `M${x(step)} ${y(top)}V${y(0)}` }),
    ...(set === 0 ? [] : others.map((trial) => curve("other", trial.mistakes))),
    ...curves.flatMap(([kind, { mistakes }]) => [
      curve(kind, mistakes),
      svg("circle", { class: kind, cx: x(step), cy: y(mistakes[step]), r: 5 }),
    ]),
  );
}

function fillTable(data, set) {
  byId("table").replaceChildren();
  data.ks.forEach((k, step) => {
    const row = byId("table").insertRow();
    row.append(Object.assign(document.createElement("th"), { scope: "row", textContent: k }));
    for (const count of Object.values(countsAt(data, set, step))) row.insertCell().append(count);
  });
}

function countsAt(data, set, step) {
  return {
    islands: data.maps[step].islands,
    training: data.training.mistakes[step],
    new: data.newSets[set].mistakes[step],
  };
}

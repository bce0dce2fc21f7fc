// The zoom, and the values along each axis.
// The page's font keeps only the letters that the page has, so here is their minus sign: −.

{
  const view = byId("view");
  let axes;
  let level = 0;

  function drawValues() {
    const zooms = Object.keys(axes[0].ticks);
    level = clamp(level, 0, zooms.length - 1);
    byId("zoom-out").ariaDisabled = level === 0;
    byId("zoom-in").ariaDisabled = level === zooms.length - 1;
    view.style.setProperty("--zoom", zooms[level]);
    document.querySelectorAll(".values").forEach((row, axis) => {
      const ticks = axes[axis].ticks[zooms[level]];
      const longest = Math.max(...ticks.map(([, text]) => text.length));
      view.parentElement.style.setProperty(`--${"xy"[axis]}-letters`, longest);
      row.classList.toggle("crowded", (longest * ticks.length) / zooms[level] > 32);
      row.replaceChildren(
        ...ticks.map(([share, textContent]) =>
          Object.assign(document.createElement("span"), { textContent, style: `--in-plot: ${share}` })),
      );
    });
    slideValues();
  }

  function slideValues() {
    const [seen, plot] = [view, byId("plot")].map((each) => each.getBoundingClientRect());
    const places = [
      (share) => (plot.left + share * plot.width - seen.left) / seen.width,
      (share) => (seen.bottom - plot.bottom + share * plot.height) / seen.height,
    ];
    document.querySelectorAll(".values").forEach((row, axis) => {
      for (const value of row.children) {
        const share = value.style.getPropertyValue("--in-plot");
        const place = level ? places[axis](share) : share;
        value.style.setProperty("--in-view", place);
        value.hidden = place < 0 || place > 1;
      }
    });
  }

  // Scrolls until the point is no further from the middle than that share of the view.
  function holdPoint(slack) {
    const [seen, point] = [view, byId("point")].map((each) => each.getBoundingClientRect());
    const excess = (start, length) => {
      const away = point[start] + point[length] / 2 - seen[start] - seen[length] / 2;
      return away - clamp(away, -slack * seen[length], slack * seen[length]);
    };
    view.scrollBy(excess("left", "width"), excess("top", "height"));
  }

  byId("field").addEventListener("axes", ({ detail }) => {
    axes = detail;
    drawValues();
    document.querySelector(".zoom").hidden = false;
  });
  for (const [id, stride] of [["zoom-out", -1], ["zoom-in", 1]]) {
    byId(id).addEventListener("click", () => {
      level += stride;
      drawValues();
      holdPoint(0);
    });
  }
  // Paper cannot scroll. Nor does a browser tell of a change of size in time for it.
  addEventListener("beforeprint", () => {
    level = 0;
    drawValues();
    byId("k").dispatchEvent(new Event("input"));
  });
  view.addEventListener("scroll", slideValues);
  new MutationObserver(() => holdPoint(0.45)).observe(byId("point"), { attributeFilter: ["style"] });
}

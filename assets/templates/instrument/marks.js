// The video's marks, as pieces of SVG paths.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function setAll(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.append(...children);
  return setAll(element, attributes);
}

const circle = ([x, y], r) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;
const triangle = ([x, y], r) => `M${x} ${y - 1.45 * r}l${1.3 * r} ${2.27 * r}h${-2.6 * r}z`;
const classMarks = [circle, triangle];

// Large enough to cross out a dot of that radius.
function cross([x, y], r) {
  const span = 2.8 * r;
  return `M${x - span / 2} ${y - span / 2}l${span} ${span}m0 ${-span}l${-span} ${span}`;
}

function arrowhead([x, y], degrees) {
  const spot = (reach, turn) => {
    const angle = ((degrees + turn) * Math.PI) / 180;
    return `${x + reach * Math.cos(angle)} ${y + reach * Math.sin(angle)}`;
  };
  return `M${spot(20, -35)}L${spot(28, 0)}L${spot(20, 35)}`;
}

function drawKeys() {
  const keys = {
    "class-0": circle([0, 0], 6),
    "class-1": triangle([0, 1.5], 5.5),
    cross: cross([0, 0], 4),
    outline: circle([0, 0], 5),
    ring: "M-7 6A9 5.5 -40 0 1 7 -6A9 5.5 -40 0 1 -7 6z",
  };
  for (const path of document.querySelectorAll("[data-key]")) {
    path.setAttribute("d", keys[path.dataset.key]);
  }
}

// Keys, remotes, clicks and swipes; the notes; and the list of chapters.

const IDLE_MS = 2500;
const SWIPE_PIXELS = 40;
const [blank, chapters, notes] = ["blank", "chapters", "notes"].map(byId);
const chapterButtons = [...chapters.querySelectorAll("[data-slide]")];
let current = 0;
let presenter = null;
let idleTimer;

const wordsOf = (...indices) => indices.flatMap((at) => slides[at]?.content.cloneNode(true) ?? []);
const chapterButton = () => chapterButtons.findLast((each) => each.dataset.slide <= current);

function go(index, plays = false) {
  if (!slides[index]) return;
  current = index;
  present(index, plays);
  document.body.dataset.slide = index;
  byId("place").textContent = `${index + 1} / ${slides.length}`;
  notes.replaceChildren(...wordsOf(index));
  prompt();
  location.replace(`#${index + 1}`); // so that a reload keeps the place
}

function prompt() {
  if (presenter?.closed === false) presenter.document.body.replaceChildren(...wordsOf(current, current + 1));
}

function cover(colour) {
  blank.style.background = colour;
  blank.hidden = false;
}

const deeds = {
  next: () => go(current + 1, true),
  back: () => go(current - 1),
  again: () => go(current, true),
  first: () => go(0),
  last: () => go(slides.length - 1),
  black: () => cover("black"),
  white: () => cover("white"),
  start: () => document.documentElement.requestFullscreen?.().catch(() => {}),
  stop: () => document.fullscreenElement && document.exitFullscreen(),
  fullScreen: () => (document.fullscreenElement ? deeds.stop() : deeds.start()),
  notes() {
    notes.hidden = !notes.hidden;
    document.querySelector("[data-do=notes]").setAttribute("aria-pressed", !notes.hidden);
  },
  chapters() {
    chapters.showModal();
    for (const each of chapterButtons) each.setAttribute("aria-current", each === chapterButton());
    (chapterButton() ?? chapterButtons[0]).focus();
  },
  presenter() {
    if (presenter?.closed === false) return presenter.focus();
    presenter = window.open("", "", "popup,width=720,height=480");
    if (!presenter) return deeds.notes();
    const page = presenter.document;
    page.head.append(...[...document.querySelectorAll("title, style")].map((each) => each.cloneNode(true)));
    page.body.className = "presenter";
    page.addEventListener("keydown", press);
    prompt();
  },
};

// Remotes send Page Down and Up or the arrows; F5 (or Shift+F5) and Escape by turns; and B or ".".
const KEYS = {
  next: ["pagedown", "arrowright", "arrowdown", " ", "enter"],
  back: ["pageup", "arrowleft", "arrowup", "backspace"],
  again: ["r"],
  first: ["home"],
  last: ["end"],
  black: ["b", "."],
  white: ["w", ","],
  start: ["f5"],
  stop: ["escape"],
  fullScreen: ["f"],
  notes: ["n"],
  presenter: ["p"],
  chapters: ["c", "?"],
};

function press(event) {
  const key = event.key.toLowerCase();
  const deed = Object.keys(KEYS).find((name) => KEYS[name].includes(key));
  const pressesButton = event.target.matches("button") && [" ", "enter"].includes(key);
  if (!deed || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  document.body.classList.add("idle");
  if (chapters.open) steerChapters(deed);
  else if (blank.hidden) deeds[deed]();
  else blank.hidden = true;
}

function steerChapters(deed) {
  const step = { next: 1, back: -1 }[deed];
  if (step) chapterButtons[chapterButtons.indexOf(document.activeElement) + step]?.focus();
  else if (["stop", "chapters"].includes(deed)) chapters.close();
}

function wake() {
  document.body.classList.remove("idle");
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => byId("bar").matches(":hover") || document.body.classList.add("idle"), IDLE_MS);
}

function followAddress() {
  const index = Math.max(0, Math.min(Number.parseInt(location.hash.slice(1)) || 1, slides.length) - 1);
  if (index !== current || !videos().length) go(index);
}

let pressedAt = null;
byId("stage").addEventListener("pointerdown", (event) => {
  pressedAt = event.button === 0 && event.isPrimary ? event.clientX : null;
});
byId("stage").addEventListener("pointerup", (event) => {
  if (pressedAt === null) return;
  const isTouch = event.pointerType !== "mouse";
  const moved = isTouch ? event.clientX - pressedAt : 0;
  const isTapAtLeft = isTouch && event.clientX < innerWidth / 4;
  deeds[(Math.abs(moved) > SWIPE_PIXELS ? moved > 0 : isTapAtLeft) ? "back" : "next"]();
  pressedAt = null;
  if (isTouch) wake();
});
byId("bar").addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail) button?.blur(); // or the space bar would press it again
  deeds[button?.dataset.do]?.();
  wake();
});
for (const button of chapterButtons) {
  button.addEventListener("click", () => {
    chapters.close();
    go(Number(button.dataset.slide), true);
  });
}
blank.addEventListener("click", () => { blank.hidden = true; });
document.querySelector("[data-do=fullScreen]").hidden = !document.fullscreenEnabled;
addEventListener("keydown", press);
addEventListener("mousemove", wake);
addEventListener("hashchange", followAddress);
addEventListener("pagehide", () => presenter?.close());
followAddress();

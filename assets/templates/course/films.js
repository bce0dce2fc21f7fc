// The choice of cut, and the chapters and transcript that follow each video.

const films = [...document.querySelectorAll(".film")];
const ROUNDING = 0.05; // a seek may land a little before the moment that it asked for

function markCurrent(items, seconds) {
  const current = items.findLast((item) => Number(item.dataset.start) <= seconds + ROUNDING);
  if (current?.hasAttribute("aria-current")) return null;
  for (const item of items) item.removeAttribute("aria-current");
  current?.setAttribute("aria-current", "true");
  return current;
}

function follow(film) {
  const video = film.querySelector("video");
  const words = film.querySelector(".words");
  const chapters = [...film.querySelectorAll(".chapters button")];
  const sentences = [...words.querySelectorAll("a")];

  // The transcript is one stop for Tab, not a hundred.
  function offer(chosen) {
    for (const sentence of sentences) sentence.tabIndex = sentence === chosen ? 0 : -1;
  }
  offer(sentences[0]);

  words.addEventListener("keydown", (event) => {
    const at = sentences.indexOf(event.target);
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: sentences.length - 1 };
    const next = sentences[to[event.key]];
    if (!next) return;
    event.preventDefault();
    offer(next);
    next.focus();
  });

  film.addEventListener("click", (event) => {
    const start = event.target.closest("[data-start]")?.dataset.start;
    if (start === undefined) return;
    event.preventDefault();
    seek(video, Number(start));
    play(video);
    video.scrollIntoView({ block: "nearest" });
  });

  // Whoever scrolls the transcript is reading it, and is left alone for a while.
  let readingUntil = 0;
  for (const gesture of ["wheel", "touchmove", "keydown"]) {
    words.addEventListener(gesture, () => (readingUntil = Date.now() + 5000), { passive: true });
  }

  video.addEventListener("timeupdate", () => {
    const chapter = markCurrent(chapters, video.currentTime);
    chapter?.closest("ol").scrollTo({ left: chapter.offsetLeft - 32 }); // on a phone, they are one row
    const sentence = markCurrent(sentences, video.currentTime);
    if (!sentence || Date.now() < readingUntil) return;
    if (!words.contains(document.activeElement)) offer(sentence);
    words.scrollTop = sentence.offsetTop - words.clientHeight / 3;
  });
}

films.forEach(follow);

document.getElementById("cuts")?.addEventListener("change", ({ target }) => {
  films.forEach((film, number) => {
    film.hidden = number !== Number(target.value);
    if (film.hidden) film.querySelector("video").pause();
  });
});

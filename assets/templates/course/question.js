// Keeps the student's guess until the video has settled the question.

const guess = document.getElementById("guess");
const answer = document.getElementById("answer");
const note = document.getElementById("guess-note");

guess.addEventListener("change", () => {
  note.textContent = "Guess noted. Now play the video.";
});

answer.addEventListener("toggle", () => {
  if (!answer.open || guess.disabled) return;
  guess.disabled = true;
  const chosen = guess.querySelector(":checked");
  const right = guess.querySelector(`[value="${guess.dataset.outcome}"]`);
  right.parentElement.classList.add("right");
  const words = (choice) => `“${choice.parentElement.textContent}”`;
  const yours = !chosen ? "" : chosen === right ? "You guessed right." : `You guessed ${words(chosen)}.`;
  document.getElementById("your-guess").textContent = yours;
  note.textContent = `${yours} The answer is ${words(right)}.`;
});

// The answer comes to stand right under the video, and both are brought into view if it is watched.
function reveal(film) {
  const video = film.querySelector("video");
  const { top, bottom } = video.getBoundingClientRect();
  film.querySelector(".screen").insertBefore(answer, film.querySelector(".chapters"));
  answer.open = true;
  const isWatched = top < innerHeight && bottom > 0;
  if (!isWatched) return;
  answer.scrollIntoView({ block: "nearest" });
  video.scrollIntoView({ block: "nearest" });
}

// It must not be hidden with that video.
document.getElementById("cuts")?.addEventListener("change", () => films.at(-1).after(answer));

for (const film of films) {
  const video = film.querySelector("video");
  video.addEventListener("timeupdate", () => {
    const isSettled = video.ended || video.currentTime >= Number(film.dataset.settled);
    if (isSettled && !guess.disabled && !film.hidden) reveal(film);
  });
}

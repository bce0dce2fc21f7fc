// The student's work, as a few short strings: the guess, whether it is settled, and the quiz.
// It sends "work-changed" and takes "work-restore". Whoever keeps the work listens and replies.

const [guess, answer] = ["guess", "answer"].map((id) => document.getElementById(id));
const work = {};

function note(name, value) {
  work[name] = value;
  document.dispatchEvent(new CustomEvent("work-changed", { detail: work }));
}

guess?.addEventListener("change", ({ target }) => note("guess", target.value));
answer?.addEventListener("toggle", () => answer.open && note("answer", "seen"));
document.addEventListener("quiz-answered", ({ detail }) => note("quiz", detail.state));

document.addEventListener("work-restore", ({ detail: kept }) => {
  const chosen = [...(guess?.elements ?? [])].find((choice) => choice.value === kept.guess);
  if (chosen) {
    chosen.checked = true;
    chosen.dispatchEvent(new Event("change", { bubbles: true }));
  }
  if (answer && kept.answer) answer.open = true;
  if (kept.quiz) document.dispatchEvent(new CustomEvent("quiz-restore", { detail: { state: kept.quiz } }));
});

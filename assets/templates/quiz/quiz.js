// Marks each first answer, and tells the page, which may keep the state and hand it back.
// The state is the quiz's edition, then a digit for each question: its choice, or 0 for none yet.
{
  const quiz = document.getElementById("quiz");
  const forms = [...quiz.querySelectorAll("form")];
  const { edition } = quiz.dataset;
  const answers = forms.map(() => 0);

  const choicesOf = (form) => [...form.querySelectorAll("input")];
  const isRight = (choice) => choice?.hasAttribute("data-right");
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

  const tell = (form, ...paragraphs) => {
    const feedback = form.querySelector(".quiz-feedback");
    feedback.replaceChildren(...paragraphs.filter((each) => each.textContent));
    return feedback;
  };

  const mark = (index, answer) => {
    const form = forms[index];
    const choices = choicesOf(form);
    const [chosen, right] = [choices[answer - 1], choices.find(isRight)];
    answers[index] = answer;
    chosen.checked = true;
    form.querySelector("fieldset").disabled = true;
    form.classList.add(chosen === right ? "quiz-right" : "quiz-wrong", "quiz-done");
    right.parentElement.append(element("em", "✓ Right answer"));
    if (chosen !== right) chosen.parentElement.append(element("em", "✗ Your answer"));
    const verdict = element("p", chosen.dataset.feedback);
    verdict.prepend(element("strong", chosen === right ? "Right." : "Not quite."), " ");
    return tell(form, verdict, element("p", form.querySelector("[data-why]").dataset.why));
  };

  const announce = () => {
    const total = forms.length;
    const answered = answers.filter(Boolean).length;
    const right = forms.filter((form, index) => isRight(choicesOf(form)[answers[index] - 1])).length;
    const rest = answered < total ? ` so far, with ${total - answered} to go` : "";
    quiz.querySelector(".quiz-score").textContent = answered ? `${right} of ${answered} right${rest}.` : "";
    const detail = { state: edition + answers.join(""), right, answered, total };
    document.dispatchEvent(new CustomEvent("quiz-answered", { detail }));
  };

  // A click, and not a submit, which a platform's sandboxed frame may forbid.
  forms.forEach((form, index) => {
    form.querySelector("button").addEventListener("click", (event) => {
      event.preventDefault();
      if (answers[index]) return;
      const answer = 1 + choicesOf(form).findIndex((choice) => choice.checked);
      // The button goes, so the focus moves to the feedback, which a screen reader then reads.
      (answer ? mark(index, answer) : tell(form, element("p", "Choose an answer first."))).focus();
      if (answer) announce();
    });
    form.addEventListener("change", () => tell(form));
  });

  document.addEventListener("quiz-restore", ({ detail }) => {
    const digits = new RegExp(`^${edition}(\\d{${forms.length}})$`).exec(detail?.state)?.[1];
    if (!digits) return;
    [...digits].map(Number).forEach((answer, index) => {
      if (!answers[index] && choicesOf(forms[index])[answer - 1]) mark(index, answer);
    });
    announce();
  });
}

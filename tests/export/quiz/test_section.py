"""Tests the course page's quiz section in a browser."""

import pytest

from knn.export.quiz import render_quiz_section
from knn.export.web.pages import PageRenderer

pytestmark = pytest.mark.slow
RECORD_EVENTS = """
answerEvents = [];
document.addEventListener('quiz-answered', (event) => answerEvents.push(event.detail));
"""
RESTORE_STATE = (
    "(state) => document.dispatchEvent(new CustomEvent('quiz-restore', {detail: {state}}))"
)


@pytest.fixture
def open_quiz(open_page, default_lesson, tmp_path):
    """Return a function that opens a lesson's quiz section alone, with the lesson's styles."""
    head, _, _ = PageRenderer(default_lesson).render_instrument().partition("</head>")

    def open_section(lesson, **options):
        file = tmp_path / "quiz.html"
        file.write_text(f"{head}</head><main>{render_quiz_section(lesson)}</main>", "utf-8")
        page = open_page(file.as_uri(), **options)
        page.evaluate(f"() => {{ {RECORD_EVENTS} }}")
        return page

    return open_section


def submit_answer(page, question_index, choice_index):
    form = page.locator("#quiz form").nth(question_index)
    form.get_by_role("radio").nth(choice_index).check()
    form.get_by_role("button").click()
    return form


def test_answers_are_graded_once_reported_and_restored(
    open_quiz, default_lesson, quiz, find_axe_violations
):
    page, (first, second, *_) = open_quiz(default_lesson, has_touch=True), quiz.questions
    page.set_viewport_size({"width": 320, "height": 640})
    form = page.locator("#quiz form").first
    assert first.why not in page.locator("#quiz").inner_text()
    assert not page.locator(".quiz-solution").first.is_visible()
    form.get_by_role("button").click()
    assert "Choose an answer first." in form.inner_text()

    # Arrow keys move between choices without answering, and Enter answers.
    form.get_by_role("radio").first.check()
    for _ in range(first.right_place + len(first.choices)):
        page.keyboard.press("ArrowDown")
    assert page.evaluate("answerEvents") == []
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.textContent") == f"Right. {first.why}"
    assert form.get_by_role("radio").first.is_disabled()
    assert page.locator(".quiz-solution").first.is_visible()

    wrong_index = (second.right_place + 1) % len(second.choices)
    assert second.choices[wrong_index].feedback in submit_answer(page, 1, wrong_index).inner_text()
    events, visible_text = page.evaluate("answerEvents"), page.locator("#quiz").inner_text()
    counts = [(event["right"], event["answered"], event["total"]) for event in events]
    assert counts == [(1, 1, 10), (1, 2, 10)]
    assert visible_text.endswith("1 of 2 right so far, with 8 to go.")
    state = events[-1]["state"]
    assert state.isalnum()
    assert len(state) < 100
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert not find_axe_violations(page)

    reopened_page = open_quiz(default_lesson)
    for invalid_state in (None, "", "x" + state[1:], state + "1"):
        reopened_page.evaluate(RESTORE_STATE, invalid_state)
    assert reopened_page.evaluate("answerEvents") == []
    for _ in range(2):
        reopened_page.evaluate(RESTORE_STATE, state)
    assert reopened_page.evaluate("answerEvents") == [events[-1]] * 2
    assert reopened_page.locator("#quiz").inner_text() == visible_text

    reopened_page.emulate_media(media="print")
    assert reopened_page.locator("#quiz button:visible").count() == 0
    assert quiz.questions[2].why not in reopened_page.locator("#quiz").inner_text()


def test_text_is_escaped_and_a_changed_quiz_ignores_saved_answers(open_quiz, create_lesson):
    text = '</script><img src=x> & "q" {1, 2}'
    keys = "title", "ask", "right", "why", "wrong.a.choice", "wrong.a.feedback"
    source = "\n".join(["[questions.q]", *(f"{key} = '{key} {text}'" for key in keys)])
    page = open_quiz(create_lesson(source))
    wrong_index = page.locator("#quiz label").all_inner_texts().index(f"wrong.a.choice {text}")
    assert submit_answer(page, 0, wrong_index).inner_text().count(text) == len(keys)

    changed_page = open_quiz(create_lesson(source.replace("'right ", "'new ")))
    changed_page.evaluate(RESTORE_STATE, page.evaluate("answerEvents[0].state"))
    assert changed_page.evaluate("answerEvents") == []

"""Output transactions, and the manifest that protects other files from them."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from knn.core.diagnostics import LessonError, convert_os_error
from knn.core.digests import compute_file_digest
from knn.core.manifest import MANIFEST_NAME, compute_owner_ids
from knn.core.outputs import STAGING_NAME, open_transaction
from tests.support.diagnostics import expect_diagnostic

LESSON, OTHER_LESSON = Path("/lessons/one"), Path("/lessons/two")


def write_outputs(directory, lesson_directory=LESSON, **files):
    with open_transaction(directory, lesson_directory) as transaction:
        for name, text in files.items():
            transaction.write_file(f"{name}.txt", text)


def read_outputs(directory):
    return {path.stem: path.read_text() for path in directory.glob("[!.]*")}


def test_an_interrupted_transaction_writes_nothing(tmp_path):
    write_outputs(tmp_path, a="old")
    with pytest.raises(KeyboardInterrupt), open_transaction(tmp_path, LESSON) as transaction:
        transaction.write_file("a.txt", "new")
        raise KeyboardInterrupt
    assert read_outputs(tmp_path) == {"a": "old"}


def test_a_write_error_names_the_output_directory(tmp_path):
    with pytest.raises(OSError) as caught, open_transaction(tmp_path, LESSON) as transaction:
        transaction.stage_file("a.txt").symlink_to("/dev/full")
        transaction.write_file("a.txt", "text")
    diagnostic = convert_os_error(caught.value)
    assert (diagnostic.code, diagnostic.file) == ("disk-full", tmp_path)


def test_an_untracked_file_aborts_the_transaction(tmp_path):
    (tmp_path / "b.txt").write_text("mine")
    with expect_diagnostic("untracked-file", "b.txt"):
        write_outputs(tmp_path, a="new", b="new")
    assert read_outputs(tmp_path) == {"b": "mine"}


def test_an_output_that_was_edited_is_kept(tmp_path):
    write_outputs(tmp_path, a="first")
    write_outputs(tmp_path, a="second")
    for edit in ("mine", "mine too"):
        (tmp_path / "a.txt").write_text(edit)
        write_outputs(tmp_path, a="third")
    assert read_outputs(tmp_path) == {"a": "third", "a.edited-1": "mine", "a.edited-2": "mine too"}


def test_only_an_unedited_obsolete_output_is_deleted(tmp_path):
    write_outputs(tmp_path, a="ours", b="ours", c="ours")
    (tmp_path / "b.txt").write_text("edited")
    (tmp_path / "d.txt").write_text("ours")
    with open_transaction(tmp_path, LESSON) as transaction:
        transaction.keep_file("c.txt")
        for name in "abcd":
            transaction.mark_obsolete(f"{name}.txt")
    assert read_outputs(tmp_path) == {"b": "edited", "c": "ours", "d": "ours"}


@pytest.mark.parametrize("content", ["first", "second"])
def test_another_lessons_output_is_never_replaced(tmp_path, content):
    write_outputs(tmp_path, a="first")
    with expect_diagnostic("foreign-output", "a.txt"):
        write_outputs(tmp_path, OTHER_LESSON, a=content, b="second")
    assert read_outputs(tmp_path) == {"a": "first"}

    (tmp_path / "a.txt").unlink()
    write_outputs(tmp_path, OTHER_LESSON, a="second")
    with pytest.raises(LessonError), open_transaction(tmp_path, LESSON) as transaction:
        transaction.keep_file("a.txt")


def test_another_lessons_output_is_never_deleted(tmp_path):
    write_outputs(tmp_path, a="first")
    with open_transaction(tmp_path, OTHER_LESSON) as transaction:
        transaction.write_file("b.txt", "second")
        transaction.mark_obsolete("a.txt")
    write_outputs(tmp_path, a="first again")
    assert read_outputs(tmp_path) == {"a": "first again", "b": "second"}


def test_a_lesson_owns_outputs_that_move_with_it_or_alone(tmp_path):
    write_outputs(tmp_path / "course/site", tmp_path / "course/lesson", a="first")
    course = (tmp_path / "course").rename(tmp_path / "renamed")
    write_outputs(course / "site", course / "lesson", a="second")
    site = (course / "site").rename(tmp_path / "site")
    write_outputs(site, course / "lesson", a="third")
    assert read_outputs(site) == {"a": "third"}
    assert tmp_path.name not in (site / MANIFEST_NAME).read_text()


def test_an_output_with_no_recorded_owner_is_updated_but_not_deleted(tmp_path):
    write_outputs(tmp_path, a="old", b="old")
    digests = [compute_file_digest(tmp_path / "a.txt")]
    (tmp_path / MANIFEST_NAME).write_text(json.dumps({"a.txt": digests, "b.txt": digests}))
    with open_transaction(tmp_path, LESSON) as transaction:
        transaction.write_file("a.txt", "new")
        transaction.mark_obsolete("b.txt")
    assert read_outputs(tmp_path) == {"a": "new", "b": "old"}


@pytest.mark.parametrize("open_name", ["a", "edited", "z", "unused"])
def test_an_open_output_rolls_the_transaction_back(tmp_path, hold_open, open_name):
    def write_again():
        with open_transaction(tmp_path, LESSON) as transaction:
            for name in ("a", "edited", "added", "z"):
                transaction.write_file(f"{name}.txt", "new")
            transaction.mark_obsolete("unused.txt")

    write_outputs(tmp_path, a="old", edited="old", z="old", unused="old")
    (tmp_path / "edited.txt").write_text("mine")
    before = read_outputs(tmp_path)
    hold_open(tmp_path / f"{open_name}.txt")
    with pytest.raises(PermissionError, match=open_name):
        write_again()
    assert read_outputs(tmp_path) == before

    hold_open(tmp_path / f"{open_name}.txt", times=0)
    write_again()
    new = dict.fromkeys(["a", "edited", "added", "z"], "new")
    assert read_outputs(tmp_path) == new | {"edited.edited-1": "mine"}


def test_an_undeletable_staging_directory_is_no_error(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.rmtree", lambda *_, **__: None)
    for text in ("first", "second", "third"):
        write_outputs(tmp_path, a=text)
    assert read_outputs(tmp_path) == {"a": "third"}


def test_a_manifest_cannot_refer_outside_its_directory(tmp_path):
    (user_file := tmp_path / "mine.txt").write_text("mine")
    (output_directory := tmp_path / "out").mkdir()
    (output_directory / "link").symlink_to(tmp_path)
    names = ["../mine.txt", str(user_file), "link/mine.txt", "..\\mine.txt", "C:mine.txt", "\0"]
    entry = {
        "digests": [compute_file_digest(user_file)],
        "owner_ids": compute_owner_ids(LESSON, output_directory),
    }
    (output_directory / MANIFEST_NAME).write_text(json.dumps(dict.fromkeys(names, entry)))
    with open_transaction(output_directory, LESSON) as transaction:
        assert transaction.list_previous_outputs() == ["link/mine.txt"]
        transaction.mark_obsolete("link/mine.txt")
    (output_directory / STAGING_NAME).symlink_to(tmp_path)
    with pytest.raises(FileExistsError):
        write_outputs(output_directory, user_file="ours")
    assert user_file.read_text() == "mine"


JSON = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.just("a.txt") | st.text(), inner),
    max_leaves=4,
)


@given(JSON)
@example([])
@example({"a.txt": 3})
def test_a_malformed_manifest_loses_no_file(tmp_path_factory, manifest):
    directory = tmp_path_factory.mktemp("out")
    (directory / MANIFEST_NAME).write_text(json.dumps(manifest))
    (directory / "a.txt").write_text("mine")
    with suppress(LessonError):
        write_outputs(directory, a="new")
    write_outputs(directory, b="new")
    assert "mine" in read_outputs(directory).values() and read_outputs(directory)["b"] == "new"


def test_a_directory_at_an_output_path_is_not_replaced(tmp_path):
    write_outputs(tmp_path, a="old")
    (tmp_path / "a.txt").unlink()
    (tmp_path / "a.txt").mkdir()
    with expect_diagnostic("untracked-file", "a.txt"):
        write_outputs(tmp_path, a="new")

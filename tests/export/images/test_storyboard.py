from knn.export.images.storyboard import group_text_by_cue
from knn.lesson.loading import load_lesson
from tests.support.probes import add_scene


def test_each_cue_gets_the_text_up_to_the_next_cue(workspace):
    narration = "So [a] [b] each gets [c] one vote. [d] [pause 1] Then count. [e] Done."
    add_scene(workspace, "probe", "\n".join(f'self.at("{cue}")' for cue in "abcde"), narration)
    scene_script = load_lesson(workspace.project, ["probe"]).script.scene_scripts["probe"]
    assert group_text_by_cue(scene_script) == {
        "a": "each gets",
        "b": "each gets",
        "c": "one vote.",
        "d": "Then count.",
        "e": "Done.",
    }

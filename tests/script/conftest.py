from types import SimpleNamespace

import pytest

from knn.config.schema import Course
from knn.model.placeholder_values import PLACEHOLDER_VALUES
from knn.script.placeholders import Placeholders
from knn.script.reader import read_script

# The `voice.say` table of the first release.
PRONUNCIATIONS = {"=": "equals", "<": "less than", ">": "greater than", "ŷ": "why hat"}
PRONUNCIATIONS |= {"°C": "degrees", "k-d": "kay dee"}
FAKE_VALUES = {"dots": 100, "vote_k": 7, "vote_loser": "A", "stop_1": 3, "islands_at_stop_2": 0}
FAKE_FACTS = SimpleNamespace(course=Course(), dataset=SimpleNamespace(class_names=("A", "B")))


@pytest.fixture(scope="module")
def parse_scene(tmp_path_factory):
    """Return a function that parses `prose` as a scene that starts on line 3, with fake facts."""
    path = tmp_path_factory.mktemp("script") / "script.md"

    def parse_scene(prose, pronunciations=PRONUNCIATIONS, theme=None):
        path.write_bytes(f"# Title\n## one: First\n{prose}\n".encode())
        with pytest.MonkeyPatch.context() as patch:
            for name, value in FAKE_VALUES.items():
                patch.setitem(PLACEHOLDER_VALUES, name, lambda _, value=value: value)
            script, diagnostics = read_script(path, Placeholders(FAKE_FACTS, theme), pronunciations)
        return script.scene_scripts["one"], diagnostics

    return parse_scene

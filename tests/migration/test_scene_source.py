"""`upgrade` rewrites the renamed parts of the scene API, and nothing else."""

import json
from pkgutil import resolve_name
from textwrap import dedent

import manim
import numpy as np
import PIL.Image
import pytest
import scipy.spatial.transform
import sklearn.neighbors
from hypothesis import given
from hypothesis import strategies as st

from knn.migration.scene_source import (
    RENAMES_FILE,
    ApiRenames,
    list_missing_imports,
    rewrite_sources,
)

RENAMES = ApiRenames(
    modules={"knn.model.window": "knn.model.bounds"},
    symbols={"knn.model.window.Window": "Bounds", "knn.visual.paths.boxes": "build_rectangles"},
    attributes={"middle": "centre_x", "Ballot.take": "from_query"},
    keywords={"room": "max_width"},
)
BOXES_IMPORT = "from knn.visual.paths import boxes"
REWRITES = {
    "from knn.model.window import Window\nw: Window = Window()  # Window": (
        "from knn.model.bounds import Bounds\nw: Bounds = Bounds()  # Window"
    ),
    "from knn.model.window import Window as W\nW()": (
        "from knn.model.bounds import Bounds as W\nW()"
    ),
    "from knn.model import window\nwindow.Window()": (
        "from knn.model import bounds\nbounds.Bounds()"
    ),
    "import knn.model.window\nknn.model.window.Window": (
        "import knn.model.bounds\nknn.model.bounds.Bounds"
    ),
    "from knn.visual.paths import *\nboxes()": (
        "from knn.visual.paths import *\nfrom knn.visual.paths import build_rectangles\n"
        "build_rectangles()"
    ),
    f"{BOXES_IMPORT}\ndef f(boxes): return boxes": (
        "from knn.visual.paths import build_rectangles as boxes\ndef f(boxes): return boxes"
    ),
    'x = "é", f"{area.middle}", "middle", middle': 'x = "é", f"{area.centre_x}", "middle", middle',
    "Ballot.take(), array.take()": "Ballot.from_query(), array.take()",
    "from functools import partial\nLabel(room=room), partial(Label, room=1)": (
        "from functools import partial\nLabel(max_width=room), partial(Label, max_width=1)"
    ),
    "piece._replace(middle=1)": "piece._replace(centre_x=1)",
    "class A:\n    middle: int\nA(middle=1).middle": (
        "class A:\n    centre_x: int\nA(centre_x=1).centre_x"
    ),
    "class A:\n    def middle(self): ...": "class A:\n    def centre_x(self): ...",
}
UNCHANGED_SOURCES = [
    "import library\nlibrary.middle(room=1)",
    "def draw(room): ...\ndraw(room=1)",
    "class A:\n    def f(self): self.middle, self.centre_x = 1, 2",
]


def rewrite_source(source):
    return rewrite_sources({"scene": source}, RENAMES)["scene"]


@pytest.mark.parametrize(("source", "expected"), REWRITES.items())
def test_a_renamed_name_is_rewritten(source, expected):
    assert rewrite_source(source) == expected


@pytest.mark.parametrize("source", UNCHANGED_SOURCES)
def test_a_name_that_is_not_the_apis_is_unchanged(source):
    assert rewrite_source(source) == source


def test_files_that_import_each_other_stay_consistent():
    sources = {
        "helper": f"{BOXES_IMPORT}\nCARD = Area()\ndef middle(room): ...",
        "scene": dedent("""\
            import helper
            from helper import CARD, boxes
            CARD.middle, helper.middle(room=1), boxes()"""),
        "broken": "def (",
    }
    assert rewrite_sources(sources, RENAMES) == {
        "helper": sources["helper"].replace("boxes", "build_rectangles as boxes"),
        "scene": sources["scene"].replace("CARD.middle", "CARD.centre_x"),
    }


@given(st.lists(st.sampled_from([*REWRITES, *UNCHANGED_SOURCES]), max_size=5))
def test_rewriting_is_idempotent(fragments):
    rewritten = rewrite_source("\n".join(fragments))
    assert rewrite_source(rewritten) == rewritten


def test_only_a_removed_import_is_missing():
    source = "from knn.model.window import Window, Door\nimport knn.visual.lens, unknown"
    expected = ["knn.model.window.Door", "knn.visual.lens"]
    assert list_missing_imports(source, ApiRenames.read()) == expected


def test_every_renamed_module_and_symbol_exists():
    renames = ApiRenames.read()
    for path in (*renames.modules, *renames.symbols):
        assert resolve_name(renames.rename_path(path)) is not None


def test_no_rename_is_chained_or_applies_to_a_library():
    tables = json.loads(RENAMES_FILE.read_bytes())
    for table in (tables["attributes"], tables["keywords"]):
        assert table.keys().isdisjoint(table.values())
    modules = (
        manim,
        np,
        np.random,
        scipy.spatial,
        scipy.spatial.transform,
        sklearn.neighbors,
        PIL.Image,
    )
    classes = [
        value for module in modules for value in vars(module).values() if isinstance(value, type)
    ]
    assert tables["attributes"].keys().isdisjoint(name for cls in classes for name in dir(cls))

from hypothesis import given, settings
from hypothesis import strategies as st

from knn.migration.script_sections import split_sections


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(["## a", "# t", "<!--", "-->", "> l: x", "[c] Hi.", " ", "\n", "\n"]))
)
def test_a_script_is_split_losslessly_and_never_inside_a_comment(pieces):
    parts = split_sections(script := "".join(pieces))
    assert "".join(part.text for part in parts) == script
    assert all(len(part.prose) == len(part.text) for part in parts)
    assert len(split_sections(f"<!-- {script.replace('>', '')} -->")) == 1

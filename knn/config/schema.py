"""The schema of assets/lesson.toml, with a model for each section."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from knn.config.field_types import (
    MAX_DOTS,
    CaseSensitivePair,
    Colour,
    Integer,
    LowercaseText,
    NonEmptyText,
    Number,
    OddK,
    Pair,
    SectionModel,
    Seed,
    Slug,
    Text,
    fold_case,
    normalise_asset_path,
)
from knn.config.formats import CURRENT_FORMAT
from knn.language.spelling import to_american_spelling

MAX_CLASS_NAME_LENGTH, MAX_FEATURE_NAME_LENGTH = 24, 40
MAX_UNIT_LENGTH, MAX_TITLE_LENGTH = 12, 80
MIN_ROW_COUNT, MAX_ROW_COUNT = 20, 2 * MAX_DOTS  # of a table, after sampling
LOGO_SUFFIXES = ".png", ".jpg", ".jpeg", ".webp"


def _require_logo_suffix(name: str) -> str:
    if name and not name.lower().endswith(LOGO_SUFFIXES):
        raise ValueError("a logo must be a PNG, JPEG or WebP file")
    return name


def _limit_length(max_length: int) -> AfterValidator:
    """Return a validator that limits a string, or each in a tuple, to `max_length` characters."""

    def check_length(value: str | tuple[str, ...]) -> str | tuple[str, ...]:
        if any(len(text) > max_length for text in ([value] if isinstance(value, str) else value)):
            raise ValueError(f"text of over {max_length} characters would not fit on the screen")
        return value

    return AfterValidator(check_length)


class Course(SectionModel):
    """The [course] section: the branding, names and spelling that a teacher chooses."""

    title: Annotated[Text, _limit_length(MAX_TITLE_LENGTH)] = ""
    logo: Annotated[
        Text, AfterValidator(normalise_asset_path), AfterValidator(_require_logo_suffix)
    ] = ""
    classes: Annotated[Pair[NonEmptyText], _limit_length(MAX_CLASS_NAME_LENGTH)] | None = None
    features: Annotated[Pair[NonEmptyText], _limit_length(MAX_FEATURE_NAME_LENGTH)] | None = None
    units: Annotated[tuple[Text, Text], _limit_length(MAX_UNIT_LENGTH)] | None = None
    dots_symbol: Annotated[Literal["m", "n", "N"], BeforeValidator(str)] = "m"
    spelling: Annotated[Literal["british", "american"], BeforeValidator(fold_case)] = "british"

    def apply_spelling(self, text: str) -> str:
        """Return British `text` in American spelling if the course uses it, or else unchanged.

        Proper nouns are converted too, so never pass a name that the teacher supplied.
        """
        return to_american_spelling(text) if self.spelling == "american" else text


class Handout(SectionModel):
    """The [handout] section: the page layout and content of the PDF handout."""

    paper: Annotated[Literal["a4", "letter"], BeforeValidator(fold_case)] | None = None
    columns: Annotated[int, Field(strict=True, ge=1, le=4)] = 3  # stills in each row
    # By scene, the cues whose stills are printed.
    stills: dict[LowercaseText, tuple[LowercaseText, ...]] = Field(default_factory=dict)


def _convert_scalar_to_text(value: object) -> object:
    """Convert an unquoted float or Boolean, such as the class name 1.0 or true, to text."""
    return str(value) if isinstance(value, bool | float) else value


def _parse_entries(value: object) -> object:
    """Return a setting's `value` as a list: [] for "none", and `[value]` for a single value."""
    entries = value if isinstance(value, list | tuple) else [value]
    if "none" not in map(fold_case, entries):
        return entries
    if len(entries) > 1:
        raise ValueError('"none" cannot be combined with other values')
    return []


CellText = Annotated[NonEmptyText, BeforeValidator(_convert_scalar_to_text)]
Entries = Annotated[tuple[CellText, ...], BeforeValidator(_parse_entries)]


class Table(SectionModel):
    """The [table] section: a teacher's data file, and how to read it."""

    file: Annotated[str, Field(min_length=1, max_length=255), AfterValidator(normalise_asset_path)]
    sheet: Text = ""  # required only if several sheets have the columns
    features: Pair[NonEmptyText]
    label: NonEmptyText
    classes: CaseSensitivePair[CellText] | None = None
    # If one of the next three is None, an ambiguous table raises an error that asks for it.
    class_case: Annotated[Literal["match", "ignore"], BeforeValidator(fold_case)] | None = None
    missing_values: Entries | None = None  # each VALUE or COLUMN=VALUE
    summary_labels: Entries | None = None
    allow_id: bool = False
    decimal: Annotated[Literal["point", "comma"], BeforeValidator(fold_case)] | None = None
    standardise: bool = True
    # A table with more rows is sampled.
    most_rows: Annotated[Integer, Field(ge=MIN_ROW_COUNT, le=MAX_ROW_COUNT)] = 600
    grey_point: tuple[Number, Number] | None = None  # in the table's units
    credit: Text = ""


def _normalise_voice_name(name: str) -> str:
    if not (parts := re.fullmatch(r"([a-z]+)_([a-z]+)-(\w+)-(\w+)", name)):
        raise ValueError('it is not a Piper voice. Write a name such as "en_GB-cori-high"')
    return f"{parts[1]}_{parts[2].upper()}-{parts[3]}-{parts[4]}"


class Voice(SectionModel):
    """The [voice] section: the synthetic voice, pronunciations, and the use of recordings."""

    name: Annotated[LowercaseText, AfterValidator(_normalise_voice_name)]
    pace: Annotated[Number, Field(ge=0.5, le=2)]
    speaker: Annotated[Text, AfterValidator(str.lower)] = ""  # for a multi-speaker voice
    recorded_by: Annotated[Text, Field(max_length=80)] = ""
    unrecorded: Annotated[Literal["stop", "synthetic"], BeforeValidator(fold_case)] = "stop"
    say: dict[str, Annotated[str, Field(pattern=r"\w", max_length=200)]] = Field(
        default_factory=dict
    )


def _require_increasing_stops(stops: tuple[int, ...]) -> tuple[int, ...]:
    if len(stops) != 4 or stops[0] == 1 or list(stops) != sorted(set(stops)):
        raise ValueError("the slider needs four increasing stops above 1, such as [3, 7, 15, 29]")
    return stops


class Data(SectionModel):
    """The [data] section: the parameters of the generated dataset."""

    train_seed: Seed
    new_seed: Seed
    noise: Annotated[Number, Field(ge=0, le=2)]
    dots: Annotated[Integer, Field(ge=10, le=MAX_DOTS)]


class GreyPoint(SectionModel):
    """The [grey_point] section: the query point that the video classifies, and its k."""

    # The plot always includes these bounds.
    x: Annotated[Number, Field(gt=-1.5, lt=2.5)]
    y: Annotated[Number, Field(gt=-1.25, lt=1.75)]
    k: Annotated[OddK, Field(ge=3)]  # the narration assumes several votes


class Slider(SectionModel):
    """The [slider] section: the values of k at which the slider stops after k = 1."""

    stops: Annotated[tuple[OddK, ...], AfterValidator(_require_increasing_stops)]


class Theme(SectionModel):
    """A [themes.NAME] section: a colour for each role, as "#RRGGBB"."""

    background: Colour
    """The frame's background."""
    surface: Colour
    """The fill of plots and plates."""
    rule: Colour
    """Frames and grid lines."""
    ink: Colour
    """Text, rings and crosses."""
    muted: Colour
    """Secondary text and lines."""
    class_a: Colour
    """The dots of label 0."""
    class_b: Colour
    """The dots of label 1."""
    region_a: Colour
    """The region where label 0 is predicted."""
    region_b: Colour
    """The region where label 1 is predicted."""
    point: Colour
    """The unlabelled query point."""
    accent: Colour
    """Errors on dots that did not vote: test and leave-one-out errors."""
    measure: Colour = Field(default_factory=lambda roles: roles.get("accent"))
    """Distances. It defaults to `accent`."""

    @property
    def classes(self) -> tuple[str, str]:
        """The dot colours, indexed by label."""
        return self.class_a, self.class_b

    @property
    def regions(self) -> tuple[str, str]:
        """The region colours, indexed by label."""
        return self.region_a, self.region_b


SceneNames = Annotated[tuple[Slug, ...], Field(min_length=1, max_length=200)]


class Settings(SectionModel):
    """The validated contents of lesson.toml."""

    format: Annotated[Integer, Field(ge=1, le=CURRENT_FORMAT)]
    theme: Slug
    data: Data
    grey_point: GreyPoint
    slider: Slider
    table: Table | None = None
    course: Course = Course()
    handout: Handout = Handout()
    cuts: Annotated[dict[Slug, SceneNames], Field(min_length=1, max_length=50)]
    voice: Voice
    themes: dict[Slug, Theme]
    unchecked_moves: tuple[LowercaseText, ...] = ()  # scenes with no checks during animations

    @property
    def colours(self) -> Theme:
        """The selected theme."""
        return self.themes[self.theme]

"""Annotated Pydantic types that validate and normalise the values of settings."""

import re
import unicodedata
from pathlib import PureWindowsPath
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

MAX_DOTS = 2000
MAX_K = 99


def _require_odd(k: int) -> int:
    if k % 2 == 0:
        raise ValueError(f"an even k could tie the vote. Use {k - 1} or {k + 1}")
    return k


def _normalise_hex_colour(colour: str) -> str:
    """Return a lowercase `colour` of three or six hexadecimal digits as "#RRGGBB"."""
    digits = colour.removeprefix("#")
    if not re.fullmatch(r"([0-9a-f]{3}){1,2}", digits):
        raise ValueError('it is not a colour. Write six hexadecimal digits, such as "#56B4E9"')
    return "#" + (digits if len(digits) == 6 else "".join(2 * digit for digit in digits)).upper()


def _require_slug(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise ValueError("it is used in file names, so write at most 60 letters, digits, - and _")
    return name


def _reject_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it should be a number, not true or false")
    return value


def _normalise_text(value: object) -> object:
    """Return a string or an integer as NFC text with whitespace collapsed, and others unchanged."""
    if type(value) not in (str, int):
        return value
    return " ".join(unicodedata.normalize("NFC", str(value)).split())


def fold_case(value: object) -> str:
    """Return `value` as stripped, case-folded text."""
    return str(value).strip().casefold()


def _require_distinct_ignoring_case(pair: tuple[str, str]) -> tuple[str, str]:
    if fold_case(pair[0]) == fold_case(pair[1]):
        raise ValueError("the two values must differ")
    return pair


def _require_distinct(pair: tuple[str, str]) -> tuple[str, str]:
    if pair[0] == pair[1]:
        raise ValueError("the two values must differ")
    return pair


def normalise_asset_path(name: str) -> str:
    """Return the path `name` with forward slashes. Raise `ValueError` if it leaves assets/.

    That keeps the lesson directory self-contained, and lets changes to the file be detected.
    """
    path = PureWindowsPath(name)  # accepts both forward slashes and backslashes
    if path.anchor or ".." in path.parts:
        raise ValueError("the path must be inside the assets directory, and relative to it")
    return path.as_posix() if name else name


Text = Annotated[str, BeforeValidator(_normalise_text), Field(max_length=300)]
NonEmptyText = Annotated[Text, Field(min_length=1)]
type Pair[T] = Annotated[tuple[T, T], AfterValidator(_require_distinct_ignoring_case)]
type CaseSensitivePair[T] = Annotated[tuple[T, T], AfterValidator(_require_distinct)]
Integer = Annotated[int, BeforeValidator(_reject_boolean)]
# Adding zero turns -0.0, which NumPy rejects as a negative standard deviation, into 0.0.
Number = Annotated[float, BeforeValidator(_reject_boolean), AfterValidator(lambda x: x + 0.0)]
LowercaseText = Annotated[str, AfterValidator(lambda text: text.strip().lower())]
Slug = Annotated[LowercaseText, AfterValidator(_require_slug)]
Colour = Annotated[LowercaseText, AfterValidator(_normalise_hex_colour)]
OddK = Annotated[Integer, Field(ge=1, le=MAX_K), AfterValidator(_require_odd)]
Seed = Annotated[Integer, Field(ge=0, lt=2**32)]


class SectionModel(BaseModel):
    """The base of the model for a TOML table. It is immutable, and rejects unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

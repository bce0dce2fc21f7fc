"""The result of alignment: one occurrence of a script sentence in a recording.

The field names are the stored format of assets/heard/, and must not change.
"""

from dataclasses import dataclass
from typing import Literal

from knn.audio.takes import Span


@dataclass(frozen=True)
class Fault:
    """Why a recorded sentence was rejected, and the time in the recording of the error."""

    at: float  # seconds from the start of the recording
    what: str  # a lower-case clause, such as "the sentence is incomplete"
    is_number_query: bool = False  # a number is ambiguous, and the teacher can confirm it

    @property
    def description(self) -> str:
        """The reason for the rejection, with a full stop unless it ends in a quoted sentence."""
        return self.what if self.what.endswith("”") else f"{self.what}."


@dataclass(frozen=True)
class Reading:
    """One occurrence of a script sentence in a recording, timed in seconds into the file."""

    spoken: str
    spans: tuple[Span, ...]  # the start and end of each word of `spoken`
    before: float | None = None  # the end of the preceding speech
    after: float | None = None  # the start of the following speech
    fault: Fault | None = None
    # What established that its numbers are correct. None until they have been checked.
    verified_by: Literal["margin", "teacher"] | None = None

    @property
    def start(self) -> float:
        return self.spans[0][0]

    @property
    def end(self) -> float:
        return self.spans[-1][1]

"""Groups the spellings in the label column into classes, and selects two of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from knn.config.schema import Table
from knn.data.cells import (
    MISSING_CLASS_KEYS,
    Cell,
    compute_cased_key,
    compute_key,
    format_exclusion,
    format_list,
    format_name,
    quote_cell,
)
from knn.data.records import ExtractedTable
from knn.data.table_source import TableSource

MIN_CLASS_ROW_COUNT = 5
GENOTYPE = re.compile(r"(?i)(([a-z])[ /]?\2[ /]?)+")  # Tt, AA, AaBb, R/r
# Any other label of one or two letters may be a case-sensitive symbol, such as Co or CO.
SHORT_WORDS = {"y", "n", "no", "ok", "m", "f", "t", "ja", "si", "sí", "up", "on", "in", "hi", "lo"}
AMBIGUOUS_MISSING_KEYS = {"na", "null"}  # also North America, sodium, and a null allele
MIN_CLASS_SHARE = 0.1  # of all rows, for one of those to count as a class


@dataclass(frozen=True)
class ClassIndex:
    """Maps each spelling in a table's label column to its class, and counts the rows of each."""

    spellings: dict[str, Counter[str]]  # by class key, the row count of each spelling
    case_sensitive_keys: set[str]
    missing_keys: set[str]  # those that mark a missing class

    def get_key(self, label: Cell) -> str:
        """Return the normalised text that identifies `label`'s class, or "" for a missing class."""
        key = compute_key(label)
        if key in self.missing_keys:
            return ""
        return compute_cased_key(label) if key in self.case_sensitive_keys else key

    def get_name(self, key: str) -> str:
        """Return the table's commonest spelling of the class whose normalised text is `key`."""
        return self.spellings[key].most_common(1)[0][0]


def index_classes(
    labels: Iterable[Cell], table: Table, extracted: ExtractedTable, source: TableSource
) -> ClassIndex:
    """Group the cells `labels` into classes, merging variants in spacing and, usually, in case.

    Raise `LessonError` if it is ambiguous whether letter case distinguishes two classes.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in Counter(labels).items():
        spellings[compute_key(label)][format_name(label)] += count
    missing_keys = _find_missing_keys(spellings, table)
    case_sensitive_keys = {
        key
        for key, counts in spellings.items()
        if key not in missing_keys and _is_case_sensitive(key, counts, table, extracted, source)
    }
    index = ClassIndex(defaultdict(Counter), case_sensitive_keys, missing_keys)
    for counts in spellings.values():
        for name, count in counts.items():
            if key := index.get_key(name):
                index.spellings[key][name] += count
    return index


def _find_missing_keys(spellings: dict[str, Counter[str]], table: Table) -> set[str]:
    """Return the normalised labels, such as "na" and "?", that mean "no class" in this table.

    One is a real class instead if `table.classes` names it or, when that is unset, if it is "NA" or
    "null" and is frequent in `spellings`, the row counts by normalised label.
    """
    if table.classes:
        return MISSING_CLASS_KEYS - set(map(compute_key, table.classes))
    row_count = sum(counts.total() for counts in spellings.values())
    names = [
        next(iter(counts)) for key, counts in spellings.items() if key not in MISSING_CLASS_KEYS
    ]
    expects_class = len(names) == 1 or any(re.fullmatch("[A-Z]{2}", name) for name in names)
    min_count = max(MIN_CLASS_ROW_COUNT, 0 if expects_class else MIN_CLASS_SHARE * row_count)
    return MISSING_CLASS_KEYS - {
        key
        for key in AMBIGUOUS_MISSING_KEYS & spellings.keys()
        if spellings[key].total() >= min_count
    }


def _is_case_sensitive(
    key: str, counts: Counter[str], table: Table, extracted: ExtractedTable, source: TableSource
) -> bool:
    """Return whether labels that differ only in case, such as Aa and AA, are different classes.

    `counts` has each spelling's row count, and `key` is their case-folded form. Raise `LessonError`
    if it is ambiguous and `table.class_case` is unset.
    """
    selected_keys = list(map(compute_key, table.classes or ()))
    if table.class_case:
        return table.class_case == "match"
    if selected_keys.count(key) > 1:
        return True
    if len(set(map(compute_cased_key, counts))) == 1:
        return False
    if GENOTYPE.fullmatch(key):
        return True
    frequent_names = [name for name, count in counts.items() if count >= MIN_CLASS_ROW_COUNT]
    is_symbol = sum(map(str.isalpha, key)) <= 2 and key not in SHORT_WORDS
    if is_symbol and len(frequent_names) > 1 and (not selected_keys or key in selected_keys):
        message = (
            f"Labels in {extracted.label} differ only in letter case: {_format_counts(counts)}."
        )
        match_option = source.format_setting("table.class_case", "match")
        ignore_option = source.format_setting("table.class_case", "ignore")
        hint = f"Use {match_option} if they are different classes, or else {ignore_option}."
        raise source.create_error("ambiguous-class-case", message, hint)
    return False


def select_classes(
    index: ClassIndex, table: Table, extracted: ExtractedTable, source: TableSource
) -> list[str]:
    """Return the normalised names of the two classes to use: `table.classes`, or the only two.

    The latter are in natural sort order. Raise `LessonError` for an unknown class, or if there are
    not exactly two.
    """
    keys, column = sorted(index.spellings, key=_get_sort_key), extracted.label
    counts = Counter({index.get_name(key): index.spellings[key].total() for key in keys})
    if table.classes:
        for name in table.classes:
            if index.get_key(name) not in index.spellings:
                message = f"No complete row has the class {quote_cell(name)} in {column}."
                hint = f"Its classes, with their counts of complete rows: {_format_counts(counts)}."
                raise source.create_error("unknown-class", message, hint)
        keys = list(dict.fromkeys(map(index.get_key, table.classes)))
    if len(keys) == 1:
        message = f"There is only one class, {quote_cell(index.get_name(keys[0]))}, in {column}."
        hint = "The lesson needs two."
        if len(set(map(compute_cased_key, spellings := index.spellings[keys[0]]))) > 1:
            option = source.format_setting("table.class_case", "match")
            hint += f" If {_format_counts(spellings)} are different classes, use {option}."
        raise source.create_error("too-few-classes", message, hint)
    if len(keys) > 2:
        message = (
            f"There are {len(keys):,} classes in {column}, with these counts of complete rows:"
            f" {_format_counts(counts)}."
        )
        names = sorted(
            counts, key=lambda name: (compute_key(name) in MISSING_CLASS_KEYS, -counts[name])
        )
        hint = f"Select two, as in {source.format_setting('table.classes', *names[:2])}."
        raise source.create_error("too-many-classes", message, hint)
    return keys


def describe_letter_case(index: ClassIndex, selected_keys: Sequence[str]) -> list[str]:
    """Return notes for the teacher on label spellings that are variants of the two classes in use.

    Each says that spellings were merged, or that one in another letter case was excluded.
    `selected_keys` are the two classes' normalised names.
    """
    notes = [
        f"These labels are read as one class: {_format_counts(index.spellings[key])}."
        for key in selected_keys
        if len(index.spellings[key]) > 1
    ]
    folded_keys = set(map(compute_key, selected_keys))
    notes += [
        format_exclusion(
            counts.total(), f"as {quote_cell(index.get_name(key))} is a separate class"
        )
        for key, counts in index.spellings.items()
        if key not in selected_keys and compute_key(key) in folded_keys
    ]
    return notes


def _format_counts(counts: Counter[str]) -> str:
    return format_list([f"{quote_cell(name)} ({count:,})" for name, count in counts.most_common()])


def _get_sort_key(key: str) -> tuple[list[str], str]:
    """Return a natural sort key for the class name `key`: 2 before 10, and AA before Aa."""
    parts = re.split(r"(\d+)", key.casefold())
    return [part.zfill(20) if part.isdecimal() else part for part in parts], key

"""Writes the release record, by which `upgrade` detects a teacher's changes to a lesson.

When the bundled scenes, script or templates first change after a release, run this on the release's
commit. Then raise CURRENT_FORMAT in knn/config/formats.py, and `format` in assets/lesson.toml.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from knn.core.files import write_atomic
from knn.migration.git_history import extract_lesson
from knn.migration.release_record import ReleaseRecord, get_record_path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="the released commit")
    with TemporaryDirectory() as directory:
        record = ReleaseRecord.from_project(
            extract_lesson(parser.parse_args().commit, Path(directory))
        )
    file = get_record_path(record.format)
    write_atomic(file, f"{record.model_dump_json(indent=1)}\n".encode())
    print(file)


if __name__ == "__main__":
    main()

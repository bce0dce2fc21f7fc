"""The `quiz` command: exports the question banks for Moodle and Canvas."""

from argparse import ArgumentParser, Namespace

from knn.cli.console import print_paths
from knn.cli.options import create_integer_parser, parse_path
from knn.core.project import Project
from knn.export.quiz.banks import export_banks
from knn.lesson.loading import load_lesson

MAX_VARIANTS, MAX_SEED = 20, 2**32 - 1


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--variants",
        type=create_integer_parser(1, MAX_VARIANTS),
        default=6,
        metavar="N",
        help="of each computed question (%(default)s)",
    )
    parser.add_argument(
        "--seed",
        type=create_integer_parser(0, MAX_SEED),
        default=0,
        metavar="N",
        help="for other variants",
    )
    parser.add_argument("--out", type=parse_path, metavar="DIR", help="instead of out/quiz/")


def run(project: Project, arguments: Namespace) -> None:
    # The quiz quotes no sentence of the script, so a false claim there does not stop it.
    lesson = load_lesson(project, check_claims=False)
    output_directory = arguments.out or project.output_directory / "quiz"
    paths, instructions = export_banks(lesson, output_directory, arguments.variants, arguments.seed)
    print_paths(paths)
    print(f"\n{instructions}", end="")

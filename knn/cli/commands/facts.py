"""The `facts` command: prints the computed numbers and claims, or searches for seeds."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from tqdm import tqdm

from knn.cli.options import parse_positive_integer
from knn.core.diagnostics import Diagnostic, LessonError, format_path
from knn.core.project import Project
from knn.lesson.lesson import Lesson
from knn.lesson.loading import load_lesson
from knn.model.claims import SITUATIONS, STORY
from knn.model.facts import Facts
from knn.model.placeholder_values import Value, format_value
from knn.model.seed_search import find_seeds, list_seeds


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print them as JSON")
    parser.add_argument("--find", action="store_true", help="search for seeds that fit the claims")
    parser.add_argument(
        "--tries", type=parse_positive_integer, default=2000, metavar="N", help="bound on --find"
    )


def run(project: Project, arguments: Namespace) -> None:
    lesson = load_lesson(project, check_claims=False)
    if arguments.find:
        _print_matching_seeds(lesson, arguments.tries, as_json=arguments.json)
    elif arguments.json:
        _print_json(lesson)
    else:
        _print_tables(lesson)


def _get_counts_by_k(facts: Facts) -> dict[str, Mapping[int, int]]:
    return {
        "islands": facts.islands,
        "training_mistakes": facts.training.mistakes,
        "new_mistakes": facts.new.mistakes,
    }


def _compute_placeholder_values(lesson: Lesson) -> dict[str, Value]:
    return {name: lesson.placeholders.get_value(name) for name in lesson.placeholders.names}


def _print_json(lesson: Lesson) -> None:
    facts, dataset = lesson.facts, lesson.facts.dataset
    content = {
        **_get_counts_by_k(facts),
        **_compute_placeholder_values(lesson),
        "claims": {name: bool(claim.holds(facts)) for name, claim in STORY.items()},
        "situations": {name: claim.holds(facts) for name, claim in SITUATIONS.items()},
        "training_dots": dataset.rows(dataset.training),
        "new_dots": dataset.rows(dataset.new),
    }
    print(json.dumps(content, indent=2))


def _print_tables(lesson: Lesson) -> None:
    facts = lesson.facts
    for note in lesson.notes:
        print(note)
    for name, counts in {"k": {k: k for k in facts.ks}, **_get_counts_by_k(facts)}.items():
        print(f"{name:18}", *(f"{count:3}" for count in counts.values()))
    print("\nPlaceholders")
    for name, value in _compute_placeholder_values(lesson).items():
        print(f"  {f'{{{name}}}':32}{format_value(value)}")
    print("\nClaims")
    for name, claim in STORY.items():
        is_true, evidence = claim.evaluate(facts)
        print(f"  {'holds' if is_true else 'FALSE'}  {name}: {claim.statement}")
        if not is_true:
            print(f"         {evidence}")
    print("\nSituations")
    for name, claim in SITUATIONS.items():
        print(f"  {'yes' if claim.holds(facts) else 'no':5}  {name}: {claim.statement}")


def _print_matching_seeds(lesson: Lesson, max_tries: int, *, as_json: bool) -> None:
    cuts = lesson.settings_file.iterate_cut_scenes()  # including the scenes that these data omit
    scene_scripts = [lesson.script.scene_scripts[scene] for _, scene in cuts]
    claims = {mark.name for scene_script in scene_scripts for mark in scene_script.claims}
    if not lesson.settings.table:  # a seed has little effect on which branch a table takes
        tested_names = {p.name for script in scene_scripts for p in script.predicates}
        claims |= tested_names & STORY.keys()
    seeds = list_seeds(lesson.facts.data.train_seed, max_tries)
    with tqdm(
        seeds, desc="Trying training seeds", unit=" seeds", leave=False, mininterval=1
    ) as bar:
        facts = find_seeds(lesson.facts, claims, bar)
    if not facts:
        message = f"None of {max_tries:,} training seeds makes every claim true."
        adjustable = "stops" if lesson.settings.table else "noise, dots, stops"
        hint = f"Raise --tries, change the {adjustable} or grey point, or drop a claim."
        raise LessonError(Diagnostic("no-seed-found", message, hint, lesson.project.settings_file))
    matching_seeds = {"train_seed": facts.data.train_seed, "new_seed": facts.data.new_seed}
    if facts.table:
        del matching_seeds["new_seed"]  # one seed splits a table
    if as_json:
        print(json.dumps(matching_seeds))
    else:
        settings_path = format_path(lesson.project.settings_file)
        print(f"Every claim holds with these, under [data] in {settings_path}:")
        print(*(f"{name} = {seed}" for name, seed in matching_seeds.items()), sep="\n")

"""A type's name has one meaning in the whole package, so that a search for it finds one thing."""

import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[2]


def type_names(path):
    """A module's classes and aliases. Nested classes, such as a processor's settings, go by their owner's name."""
    for statement in ast.parse(path.read_bytes()).body:
        match statement:
            case ast.ClassDef(name=name):
                yield name
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                # Constants and type variables are all capitals.
                if name[0].isupper() and not name.isupper():
                    yield name


def test_no_two_types_share_a_name():
    places = defaultdict(list)
    for path in [*ROOT.glob("ledger/**/*.py"), *ROOT.glob("workers/**/*.py")]:
        for name in type_names(path):
            places[name].append(str(path.relative_to(ROOT)))
    assert places["Claim"] == ["ledger/records/inputs.py"]
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}

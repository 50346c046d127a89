"""Whatever a public method returns can be named by importing it from `ledger`."""

import inspect
import typing

import ledger
from ledger import flows


def hints(owner):
    """The types of a class's public fields, and those that its public methods return."""
    yield from (hint for name, hint in typing.get_type_hints(owner).items() if not name.startswith("_"))
    for name, member in inspect.getmembers(owner):
        function = getattr(member, "fget", None) or getattr(member, "func", member)
        if name.startswith("_") or not inspect.isfunction(function) or not function.__module__.startswith("ledger."):
            continue
        returned = function.__annotations__.get("return")
        # Only the result is looked up, since parameters may name what is imported for type checkers alone.
        yield eval(returned, {**vars(flows), **function.__globals__}) if isinstance(returned, str) else returned


def reached(hint, found):
    kind = typing.get_origin(hint) or hint
    inner = list(typing.get_args(hint))
    if isinstance(kind, type) and kind.__module__.startswith("ledger.") and kind not in found:
        found.add(kind)
        # Flows are for those who write pipelines, and `ledger.flows` has their parts.
        inner += [] if kind.__module__.startswith("ledger.flows") else hints(kind)
    for each in inner:
        reached(each, found)
    return found


def test_every_result_type_is_exported():
    found = reached(ledger.Ledger | ledger.AsyncLedger, set())
    assert {"Passage", "Citation", "Exhibit", "Decision", "RecordedDocument", "Queue"} <= {
        each.__name__ for each in found
    }
    homes = {each: flows if each.__module__.startswith("ledger.flows") else ledger for each in found}
    missing = [each for each, home in homes.items() if each.__name__ not in home.__all__]
    assert sorted(f"{each.__module__}.{each.__name__}" for each in missing) == []
    assert [each for each, home in homes.items() if getattr(home, each.__name__) is not each] == []

"""Messages, and a stand-in for a model that reads them."""

import re

import pytest

from tests.support.common import DATA
from tests.support.scripted_model import NOTHING, last_message, relation

VERBS = {
    "lives? in|moved to": ("LIVES_IN", "one"),
    "works? at|joined": ("WORKS_AT", "one"),
    "am allergic to": ("ALLERGIC_TO", "many"),
    "own": ("OWNS", "many"),
}


def user(content, **more):
    return {"role": "user", "content": content, **more}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


def listener(body):
    """Knows a few sentences, and a "Yes" to one question. Like a weak model, it leaves "I" and "today" as is."""
    found, previous = [], ""
    for label, text in re.findall(
        r"^\[(\d+|context)\] (.*?)(?=^\[|^Document title|\Z)", last_message(body), re.M | re.S
    ):
        told = []
        for verb, (predicate, cardinality) in VERBS.items():
            for each in re.finditer(rf"(I|You|My sister) (?:{verb}) ([\w ]+?)(?: (today|last month))?(?=\.)", text):
                said = relation(each[0], each[1], predicate, each[2], valid_from=each[3], cardinality=cardinality)
                told.append(said)
        if text.strip().endswith(": Yes") and (asked := re.search(r"allergic to (\w+)\?", previous)):
            told.append(relation("Yes", "User", "ALLERGIC_TO", asked[1]))
        if label != "context":
            found += [each | {"message": int(label), "subject_type": "person", "stance": "holds"} for each in told]
        previous = text
    return {**NOTHING, "relations": found}


def shared_case(name):
    path = DATA.parent / "cases" / "files" / name
    if not path.is_file():
        pytest.skip(f"{path} is not here")
    return path

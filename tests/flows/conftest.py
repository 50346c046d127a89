import json

import pytest

from tests.support.scripted_model import NOTHING, ScriptedModel, approve, last_message, reader


def cite_all(body):
    """Answers with each piece of evidence, so that all that was retrieved shows."""
    evidence = json.loads(last_message(body).removeprefix("Evidence:\n").rpartition("\n\nQuestion: ")[0])
    return {"sentences": [{"text": each["text"], "evidence": [label]} for label, each in evidence.items()]}


@pytest.fixture
def endpoints():
    """Makes model endpoints that no setting names, for instances to bring."""
    made = []

    def make():
        made.append(ScriptedModel())
        made[-1].script.update(extract=reader, glean=NOTHING, check=approve, answer=cite_all)
        return made[-1]

    yield make
    for each in made:
        each.close()

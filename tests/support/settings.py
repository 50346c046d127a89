"""Settings that a ledger reads on connecting."""

from contextlib import closing, contextmanager

import pytest

from tests.support.scripted_model import ScriptedModel


@contextmanager
def named_model():
    with closing(ScriptedModel()) as model, pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEDGER_MODEL_URL", model.url)
        patch.setenv("LEDGER_MODEL", "scripted")
        yield model

"""The fact rules written a second time, and tests that hold the product to them."""

import pytest

pytest.register_assert_rewrite("tests.facts.reference.twin")

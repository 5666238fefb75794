import pytest

pytest.register_assert_rewrite("tests.safety.bench", "tests.safety.kills")

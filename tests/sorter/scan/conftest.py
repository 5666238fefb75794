import pytest


@pytest.fixture
def with_guesses(home, start):
    """Start a sorter that has filed bills with these names."""

    def started(names):
        desk = start()
        for name in names:
            home.drop(name, "Bills")
        assert {result.category for result in desk.sort().values()} == {"Bills"}
        return desk

    return started

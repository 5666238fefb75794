import json

import pytest

from sorterd.reports.report import write_report
from tests.browser import browser, tab  # noqa: F401
from tests.sorter.conftest import start  # noqa: F401


@pytest.fixture
def report_on():
    """Write a report as things stand, and give its JSON with the HTML file under "path"."""

    def write(desk):
        desk.sorter.scan(deep=True)
        desk.sorter.learner.catch_up()
        path, _ = write_report(desk.sorter)
        return json.loads(path.with_suffix(".json").read_text()) | {"path": path}

    return write

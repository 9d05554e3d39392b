from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference():
    """The outside data beside the checkout, or beside a folder that holds it. Else, a skip."""
    for parent in Path(__file__).resolve().parents:
        if (folder := parent / "shared" / "reference").is_dir():
            return folder
    pytest.skip("no reference data beside the checkout")

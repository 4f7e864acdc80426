import os
from pathlib import Path

import pytest
import torch
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real samples, which is not part of the project."""
    if not os.environ.get("MDECOURSE_DATA"):
        pytest.skip("needs real samples: set MDECOURSE_DATA to their folder")
    return Path(os.environ["MDECOURSE_DATA"])

"""Flows called from Python. A module's tests share one workspace's servers, and each starts with no history."""

import os
import shutil
import tempfile
from uuid import uuid4

import pytest

from segment.runtime.services import services
from tests.commands import Shop

HOME = tempfile.TemporaryDirectory(prefix="segment-prefect-")
os.environ["PREFECT_HOME"] = HOME.name  # a developer's own profile must not be read


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(shop.folder)
        with services():
            yield shop


@pytest.fixture
def settings(shop, tmp_path):
    shutil.rmtree(shop.workspace / "runs")
    (shop.workspace / "runs").mkdir()
    name = f"shop-{uuid4().hex[:6]}"
    tracking = {"model_name": name, "experiment": name}
    return {"inputs": [str(tmp_path / "sales")], "out": tmp_path / "out", "k": 5, "tracking": tracking}

"""`cargo xtask test` runs these, and names their compiled fixtures in the environment."""

from pathlib import Path

import pytest


@pytest.fixture
def stencil():
    return Path(__file__).parents[2] / "docs/examples/stencil.toml"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

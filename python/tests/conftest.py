import json
import subprocess
import sysconfig
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test has an empty folder and a cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CHICANE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CHICANE_STATE", str(tmp_path / "state"))
    monkeypatch.delenv("CHICANE_TRACKS", raising=False)


@pytest.fixture
def command():
    """Runs `chicane ... --json`."""

    def run(*arguments):
        line = [Path(sysconfig.get_path("scripts"), "chicane"), *arguments, "--json"]
        return json.loads(
            subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout
        )

    return run

"""Each training example runs in small, and what it saves races."""

import runpy
import sys
from pathlib import Path

import pytest

import chicane

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("dagger", "of k1999's speed"),
        ("residual", "a gain of"),
        ("self_play", "of 2 duels"),
    ],
)
def test_an_example_trains_a_driver(name, verdict, monkeypatch, capsys):
    small = ["--steps=2000", "--tracks=1", "--test-tracks=1"]
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr(sys, "argv", [name, "trained.policy", *small])
    runpy.run_path(str(EXAMPLES / f"{name}.py"))
    assert verdict in capsys.readouterr().out.splitlines()[-1]
    assert chicane.race("bullring", "trained.policy", laps=1)["ticks"] > 0

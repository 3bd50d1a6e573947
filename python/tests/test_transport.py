"""A served driver races alike through its shared page and through its pipes."""

import shlex
import sys
from pathlib import Path
from typing import Any

import pytest

import chicane

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shared page")

ANT = """
import os, chicane

class Ant(chicane.Driver):
    def start(self, session):
        self.line = session.track.racing_line(0.9)

    def drive(self, car):
        answer = self.line.follow(car)
        if car.tick == 100:
            print("has page:", "chicane-page" in open("/proc/self/maps").read())
        if car.tick == 200:
            TROUBLE
        return answer

chicane.serve(Ant)
"""


def race(driver: str, trouble: str = "pass") -> dict[int, dict[str, Any]]:
    """The result of each entry, of which the served driver is the first."""
    Path("ant.py").write_text(ANT.replace("TROUBLE", trouble))
    cars = chicane.race("kidney", [driver, "novice"], laps=1, seed=1)["cars"]
    return {car["entry"]: {**car, "driver": None, "id": None} for car in cars}


def logs() -> str:
    return "".join(log.read_text() for log in Path("cache").rglob("*.log"))


@pytest.mark.parametrize("pipeline", ["tee copy | {}", "{} | tee copy"])
def test_a_program_between_chicane_and_the_driver_is_not_passed_by(pipeline):
    script = pipeline.format(shlex.join([sys.executable, "ant.py"]))
    piped = race("exec:" + shlex.join(["sh", "-c", script]))
    assert "has page: False" in logs() and Path("copy").stat().st_size > 10_000
    assert race("ant.py") == piped
    assert "has page: True" in logs()


def test_a_driver_that_dies_retires_only_itself():
    cars = race("ant.py", "os._exit(3)")
    assert "on tick 200, the driver exited with status 3" in cars[0]["reason"]
    assert cars[1]["status"] != "retired"

"""The tutorial of the kit, its notebook, and the examples."""

import ast
import re
import runpy
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat

import chicane

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "drivers/examples"
TUTORIAL = (ROOT / "docs/write/tutorial.md").read_text(encoding="utf-8")


def notebook():
    return nbformat.read(ROOT / "docs/write/tutorial.ipynb", as_version=4)


def test_the_page_the_notebook_and_the_examples_agree():
    parts = re.split(r"```python\n(.*?)```", TUTORIAL, flags=re.DOTALL)
    assert [cell.source for cell in notebook().cells] == [it.strip() for it in parts]
    for name in ["kit_driver.py", "ant.py"]:
        code = (EXAMPLES / name).read_text()
        assert (
            code[code.index("class ") : code.index("if __name__")].strip() in TUTORIAL
        )
    assert (EXAMPLES / "ant.py").read_text().count("\n") <= 60
    assert (EXAMPLES / "mppi.py").read_text().count("\n") <= 100


def test_the_notebook_ends_in_a_win_over_k1999():
    cells = nbclient.execute(notebook(), timeout=None).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    values = [
        it.data["text/plain"]
        for it in outputs
        if list(it.get("data", [])) == ["text/plain"]
    ]
    assert "<iframe" in outputs[-2].data["text/html"]
    _, (k1999, first, fast), behind, lanes, passed, verdict = map(
        ast.literal_eval, values
    )
    assert fast < k1999 < first and min(lanes) == lanes[2]
    assert (behind[0][0], passed[0][0], verdict) == ("k1999", "Ant", "a")


def test_the_template_races(command, monkeypatch):
    monkeypatch.delenv("CHICANE_PYTHON", raising=False)
    subprocess.run(
        [sys.executable, "-m", "chicane", "driver", "new", "ant", "--kit"], check=True
    )
    [car] = command("race", "kidney", "-d", "ant.py", "--laps=1")["cars"]
    assert (car["status"], car["damage"]) == ("finished", 0)


def test_mppi_is_nearly_as_fast_as_k1999():
    mppi = runpy.run_path(str(EXAMPLES / "mppi.py"))["Mppi"]
    own, usual = (
        chicane.race("kidney", it, laps=1, seed=1)["cars"][0] for it in (mppi, "k1999")
    )
    assert usual["time_s"] / own["time_s"] > 0.95

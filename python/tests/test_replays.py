import copy
import csv
import html
import pickle
from pathlib import Path

import numpy as np
import pytest

import chicane

DRIVERS = ["champion", "novice"]


@pytest.fixture
def replay():
    chicane.race("kidney", DRIVERS, laps=2, seed=1, record=Path("a.replay"), debug=True)
    return chicane.Replay("a.replay")


def test_a_replay_gives_what_the_command_gives(replay, command):
    listed = command("replay", "a.replay", "--incidents", "--telemetry", "a.csv")
    assert replay.incidents() == listed["incidents"]
    laps = ["--lap", "novice:1", "--lap", "0"]
    assert replay.corners("novice:1", 0) == command(
        "replay", "a.replay", "--corners", *laps
    )

    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    columns = replay.telemetry()
    assert list(columns.pop("driver")) == [row["driver"] for row in rows]
    assert columns["tick"].dtype == np.int64
    assert any(name.startswith("debug_") for name in columns)
    assert {name for name in rows[0] if "debug_" not in name} - set(columns) == {
        "driver"
    }
    for name, column in columns.items():
        np.testing.assert_array_equal(
            column, [float(row[name] or "nan") for row in rows]
        )
    np.testing.assert_array_equal(
        replay.telemetry("novice")["x_ft"], columns["x_ft"][1::2]
    )


def test_bench_and_compare_record_into_a_folder():
    chicane.bench("kidney", "novice", laps=1, record="runs")
    assert chicane.Replay("runs/kidney-novice.replay").drivers == ["novice"]
    result = chicane.compare(
        "novice", "champion", "kidney", laps=1, pairs=1, record="losses"
    )
    assert sorted(chicane.Replay(result["races"][0]["replay"]).drivers) == DRIVERS


def test_a_notebook_shows_players_maps_and_tables(replay):
    assert html.escape(replay.player().html) in replay._repr_html_()
    assert len(replay.player(5, 10, "novice").html) < len(replay.player().html)
    replay.laps().save("laps.html")
    assert Path("laps.html").read_text().startswith("<!DOCTYPE html>")
    assert replay.track._repr_png_().startswith(b"\x89PNG")
    result = chicane.race("kidney", ["<b>=novice"], laps=1)
    for same in [result, pickle.loads(pickle.dumps(result)), copy.deepcopy(result)]:
        assert "<td>&lt;b&gt;</td>" in same._repr_html_()


def test_mistakes_are_named_and_lose_nothing(replay):
    Path("notes.txt").write_text("mine")
    with pytest.raises(FileExistsError, match="not a replay"):
        chicane.race("kidney", "novice", record="notes.txt")
    assert Path("notes.txt").read_text() == "mine"
    with pytest.raises(ValueError, match="notes.txt"):
        chicane.Replay("notes.txt")
    with pytest.raises(ValueError, match="no car ant"):
        replay.telemetry("ant")
    with pytest.raises(ValueError, match="no lap 9"):
        replay.corners("novice:9")
    with pytest.raises(ValueError, match="debug needs record"):
        chicane.race("kidney", "novice", debug=True)

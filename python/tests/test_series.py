import inspect
from pathlib import Path

import pytest

import chicane

DRIVERS = ["k1999", "novice"]
FLAGS = ["kidney", "-d", "k1999", "-d", "novice", "--laps", "1", "--seed", "3"]


def test_a_season_is_the_commands_and_goes_on_from_its_folder(command):
    settings = {"laps": 1, "seed": 3, "qualify": True, "scoring": [5, 2]}
    season = chicane.season("kidney", DRIVERS, out="cup", record=True, **settings)
    assert season == command("season", *FLAGS, "--qualify", "--scoring", "5,2")
    assert "<td>k1999</td>" in season._repr_html_()
    assert chicane.Replay(next(Path("cup").rglob("*.replay"))).drivers == DRIVERS
    longer = chicane.season(out="cup", races=2)
    assert longer["races"][0] == season["races"][0] and len(longer["races"]) == 2


def test_a_league_is_the_commands(command):
    league = chicane.league("a", "kidney", DRIVERS, laps=1, seed=3, races=2, title="T")
    assert league == command("league", "b", *FLAGS, "--races", "2", "--title", "T")
    assert chicane.league("a") == league
    assert Path("a/index.html").exists()


def test_a_search_is_the_commands(command):
    settings = {"solo": True, "races": 8, "pairs": 9, "laps": 1, "seed": 3}
    flags = ["--solo", "--races=8", "--pairs=9", "--laps=1", "--seed=3", "-o", "b.toml"]
    params = {"careful_grip": (0.7, 0.9)}
    tuned = chicane.tune("champion", params, "kidney", out="a.toml", **settings)
    param = "--param=careful_grip=0.7..0.9"
    assert tuned == command("tune", "champion", "kidney", param, *flags)
    assert Path("a.toml").read_text() == Path("b.toml").read_text()


class Ant(chicane.Driver):
    grip: float = 0.6

    def start(self, session):
        self.line = session.track.racing_line(self.grip, 2.0, method="k1999")

    def drive(self, car):
        return self.line.follow(car)


def test_a_class_is_tuned_and_has_a_season():
    settings = {"solo": True, "races": 12, "pairs": 9, "laps": 1, "seed": 3}
    tuned = chicane.tune(
        Ant, {"grip": (0.5, 0.9)}, "kidney", record="check", **settings
    )
    assert tuned["start"] == {"grip": 0.6} and tuned["params"]["grip"] > 0.7
    season = chicane.season(
        "kidney", [Ant(**tuned["params"]), "novice"], laps=3, seed=1
    )
    assert {row["driver"] for row in season["standings"]} == {"Ant", "novice"}


def test_a_served_class_shows_the_line_that_it_follows():
    Path("ant.py").write_text(
        f"import chicane\n{inspect.getsource(Ant)}\nchicane.serve(Ant)"
    )
    track = chicane.Track("kidney")
    shown, planned = track.line("ant.py"), track.racing_line(0.6, 2.0, method="k1999")
    assert shown["speed_fps"] == pytest.approx(
        planned.speed_at(shown["distance_ft"]), rel=0.01
    )


def test_an_exception_costs_one_race_of_a_score(command, capfd):
    class Frail(Ant):
        def start(self, session):
            if session.entries > 1 or session.track.name != "egg.trk":
                raise RuntimeError("not here")
            super().start(session)

    score = chicane.score(Frail())
    assert capfd.readouterr().err.count("RuntimeError: not here") == 1
    assert [race["track"] for race in score["races"] if race["score"]] == [
        "egg.trk"
    ] * 2
    assert "RuntimeError: not here" in score["races"][0]["reason"]
    assert score["tracks"] == command("score", "exec:false")["tracks"]
    names = [track.name for track in chicane.suite_tracks()]
    assert [track["name"] for track in score["tracks"]] == names


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: chicane.season("kidney", DRIVERS, record=True), "record needs out"),
        (lambda: chicane.season("kidney", DRIVERS, races=0), "races"),
        (lambda: chicane.season("kidney", DRIVERS, lapz=1), "lapz"),
        (lambda: chicane.league("a", "kidney", [len, "td"]), "names or paths"),
        (lambda: chicane.season("kidney", Ant, out="a"), "names or paths"),
        (lambda: chicane.tune(Ant, {"grp": (0, 1)}), "did you mean 'grip'"),
        (lambda: chicane.league("a", field=1), "field"),
        (
            lambda: chicane.tune("champion", {"urge": (1, 0)}),
            "urge: the range is empty",
        ),
        (lambda: chicane.tune("champion", {"urg": (0, 1)}), "did you mean 'urge'"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()

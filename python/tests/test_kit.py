"""Drivers that are classes, in this process and served."""

import contextlib
import io
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import chicane
from chicane import Acceleration, Controls, Driver, PitOrder
from chicane.driver import Recipe

ANT = """
import chicane

class Ant(chicane.Driver):
    grip: float = 0.95

    def start(self, session):
        self.line = session.track.racing_line(grip=self.grip, margin_ft=2.0)
        self.offset = session.seed % 7

    def drive(self, car):
        print("tick", car.tick)
        speed = car.safe_speed() + sum(it.forecast(5)["speed_fps"][-1] for it in car.rivals) / 99
        answer = self.line.follow(car, self.offset, speed)
        answer.debug = {"offset": self.offset, "here": {"points": [[car.x_ft, car.y_ft]]}}
        return answer

class Heir(chicane.Driver):
    def __init__(self):
        self.expert = chicane.built_in("champion")

    def start(self, session):
        self.expert.start(session)

    def drive(self, car):
        return self.expert.drive(car)
"""


def written(name):
    """A class of `ANT`, and a file that serves it."""
    Path("ant.py").write_text(f"{ANT}\nprint('loaded')\nchicane.serve({name})\n")
    names = {}
    exec(ANT, names)  # noqa: S102
    return names[name], "ant.py"


def unnamed(result):
    return [{**car, "driver": None, "id": None} for car in result["cars"]]


class Follower(Driver):
    grip = 0.99

    def start(self, session):
        self.line = session.track.racing_line(self.grip)

    def drive(self, car):
        return self.line.follow(car)


def race(drive, track="kidney", rivals=(), attributes=None, **settings):
    """The result of a `Follower` with another `drive`."""
    kind = type("Own", (Follower,), {"drive": drive, **(attributes or {})})
    settings = {"laps": 1, "seed": 1, "grid": "entry", **settings}
    cars = chicane.race(track, [*rivals, kind], **settings)["cars"]
    return next(car for car in cars if car["driver"] == "Own")


def test_a_class_drives_alike_here_and_served(capsys):
    ant, _ = written("Ant")
    Path("ant.toml").write_text('driver = "ant.py"\n[params]\ngrip = 0.9\n')
    settings = {"laps": 2, "seed": 4, "surface": 2}
    here, served = (
        unnamed(chicane.race("esses", ["novice", it, "k1999"], **settings))
        for it in (ant(grip=0.9), "ant.toml")
    )
    assert here == served
    assert "tick 99" in capsys.readouterr().out
    [log] = Path("cache").rglob("*.log")
    assert "loaded\ntick 0\n" in log.read_text()


def test_handing_over_to_the_champion_gives_its_race():
    settings = {"laps": 6, "seed": 2, "fuel": 3}
    champion, *heirs = (
        unnamed(chicane.race("kidney", ["k1999", it, "novice"], **settings))
        for it in ("champion", *written("Heir"), chicane.built_in("champion"))
    )
    assert any(car["pit_stops"] for car in champion if car["entry"] == 1)
    assert heirs == [champion] * 3


def test_a_built_in_driver_can_be_corrected_or_drive_for_a_while():
    expert = chicane.built_in("k1999")

    def slowed(self, car):
        controls = expert.drive(car)
        forward, left = car.acceleration_of(controls.alpha_rad, controls.vc_fps)
        return Acceleration(min(forward, 3 * (70 - car.speed_fps)), left)

    def shared(self, car):
        return expert.drive(car) if car.laps_done > 3 else self.line.follow(car)

    assert race(slowed)["best_mph"] * 22 / 15 == pytest.approx(70, rel=0.1)
    result = race(shared, laps=8)
    assert (result["laps"], result["damage"], result["pit_stops"]) == (8, 0, 0)


def test_a_driver_is_told_of_each_session_on_the_callers_thread():
    class Diarist(Follower):
        def start(self, session):
            super().start(session)
            self.seen.append((session.track.name, threading.current_thread()))

    driver = Diarist()
    driver.seen = []
    chicane.bench(["kidney", "bullring"], driver, laps=1)
    here = threading.current_thread()
    assert set(driver.seen) == {("kidney.trk", here), ("bullring.trk", here)}


def test_one_object_in_two_cars_is_two_drivers():
    class Counter(Follower):
        def drive(self, car):
            assert car.entry == vars(self).setdefault("entry", car.entry)
            return self.line.follow(car, max_speed_fps=car.safe_speed())

    cars = chicane.race("bullring", [Counter()] * 2, laps=1, seed=1)["cars"]
    assert [car["laps"] for car in cars] == [1, 1]


def test_a_policy_is_told_of_each_session():
    tracks = []
    policy = chicane.Policy(
        lambda it: [it[10] - it[11], -1.5 - 2 * it[37]],
        start=lambda session: tracks.append(session.track.name),
    )
    chicane.bench(["kidney", "bullring"], policy, laps=1)
    assert sorted(tracks) == ["bullring.trk", "kidney.trk"]


def test_the_crew_stops_for_fuel_unless_the_driver_takes_over():
    def stopping(self, car):
        answer = self.line.follow(car)
        answer.fuel_lb, answer.pit = 20, PitOrder(5) if car.laps_done == 1 else None
        return answer

    alone = {"use_crew": False}
    assert race(Follower.drive, laps=6, fuel=3)["laps"] == 6
    assert race(Follower.drive, laps=6, fuel=3, attributes=alone)["laps"] < 6
    assert race(stopping, laps=4, attributes=alone)["pit_stops"] == 1


def test_the_car_is_led_back_from_the_grass_unless_the_driver_takes_over():
    def straying(self, car):
        is_astray = 100 < car.tick < 160 or car.to_right_ft < 0
        return Controls(-0.05, 50) if is_astray else self.line.follow(car)

    led_back = race(straying)
    assert led_back["laps"] == 1 and led_back["damage"] > 0
    assert race(straying, attributes={"use_recovery": False})["laps"] == 0


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("first", [0, 300])
def test_a_rollout_is_what_the_car_then_does(first, raw):
    fields = ["x_ft", "y_ft", "speed_fps", "distance_ft", "to_left_ft", "damage"]
    plans = np.random.default_rng(1).normal(10, 20, (11, 120, 2))
    plans = plans * [0.005, 1] + [0, 80] if raw else plans
    expected, seen = {}, []

    def drive(self, car):
        if car.tick == first:
            expected.update(car.rollout(plans, raw=raw))
        seen.append([getattr(car, name) for name in fields])
        if first <= car.tick < first + 120:
            return (Controls if raw else Acceleration)(*plans[9, car.tick - first])
        return self.line.follow(car)

    race(drive, noise=False)
    assert expected["damage"][9, -1] > 0
    paths = np.transpose([expected[name][9] for name in fields])
    np.testing.assert_array_equal(paths, seen[first + 1 : first + 121])


def test_a_rollout_knows_nothing_of_the_traction_to_come():
    ends = []

    def drive(self, car):
        if car.tick == 0:
            ends.append(self.line.rollout(car, 0, ticks=200)["x_ft"][-1])
        return self.line.follow(car)

    for settings in [{"seed": 1}, {"seed": 2}, {"noise": False}]:
        race(drive, **settings)
    assert len(set(ends)) == 1


def test_rivals_are_forecast_and_can_be_hit_in_a_rollout():
    forecasts, places, hits = [], [], []

    def drive(self, car):
        for rival in car.rivals:
            forecast = rival.forecast(20)
            forecasts.append([forecast["x_ft"][-1], forecast["y_ft"][-1]])
            places.append([rival.x_ft, rival.y_ft])
        among, alone = (self.line.rollout(car, 0, rivals=it) for it in (True, False))
        hits.append(among["damage"][-1] > alone["damage"][-1])
        return self.line.follow(car, max_speed_fps=car.safe_speed())

    race(drive, rivals=["novice"], laps=2)
    errors = np.linalg.norm(np.subtract(forecasts[:-20], places[20:]), axis=1)
    assert np.median(errors) < 5
    assert any(hits) and not all(hits)


@pytest.mark.parametrize("offset", [-100, -13, 6])
def test_a_lane_is_driven_at_its_own_limit(offset):
    errors = []

    def drive(self, car):
        if car.laps_done == 1:
            errors.append(car.to_right_ft - lane.to_right_at(car.distance_ft))
        return self.line.follow(car, offset)

    lane = chicane.Track("esses").racing_line(Follower.grip).shifted(offset)
    result = race(drive, "esses", laps=2)
    assert result["damage"] == 0 and np.abs(errors).max() < 2
    assert result["best_lap_s"] == pytest.approx(lane.lap_time_s, rel=0.015)


@pytest.mark.parametrize("track", ["hook", "speedway", "switchback"])
def test_lanes_can_be_changed_at_any_moment(track):
    offsets = np.random.default_rng(1).choice([0, 0, -8, 8, -21, 21, -40, 40], 999)

    def drive(self, car):
        return self.line.follow(car, offsets[car.tick // 40])

    result = race(drive, track, laps=3)
    assert (result["laps"], result["damage_taken"], result["pit_stops"]) == (3, 0, 0)


def test_road_coordinates_go_to_the_map_and_back():
    track = chicane.Track("esses")
    distance, to_right = np.arange(1, track.length_ft, 7), np.array([[-3.0], [20.0]])
    back = track.to_road(*track.to_xy(distance, to_right))
    np.testing.assert_allclose(back, np.broadcast_arrays(distance, to_right))
    assert track.to_road(*track.to_xy(500, 10)) == pytest.approx((500, 10))
    points = track.points()
    at = points["distance_ft"]
    np.testing.assert_array_equal(np.transpose(track.to_xy(at, 0)), points["right_ft"])
    np.testing.assert_array_equal(track.curvature_at(at), points["curvature_per_ft"])
    assert (np.diff(track.line()["distance_ft"]) > 0).all()


def test_a_line_is_made_from_points_or_a_file():
    track = chicane.Track("kidney")
    line = track.racing_line()
    assert line.lap_time_s < track.racing_line(method="k1999").lap_time_s
    rows = "".join(f"1;{y};{x}\r\n" for x, y in line.position_ft).replace(".", ",")
    Path("line.csv").write_text(f"\ufeffspeed;Y_ft;X_ft\r\n{rows}", encoding="utf-8")
    for points in [line.position_ft, line.position_ft[::3], "line.csv"]:
        copy = track.line_through(points)
        assert copy.lap_time_s == pytest.approx(line.lap_time_s, rel=0.01)
    for points, message in [
        (line.position_ft + 10, "leaves the road"),
        (line.position_ft[::-1], "backward"),
        (line.position_ft * 0.3048, "ft long"),
        (line.position_ft.T, r"shape \(N, 2\)"),
        (line.position_ft * np.nan, "NaN"),
        ("absent.csv", "absent.csv"),
    ]:
        with pytest.raises(ValueError, match=message):
            track.line_through(points)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda car: 1 / 0, ZeroDivisionError, "division"),
        (lambda car: None, TypeError, "must return a chicane.Acceleration"),
        (lambda car: Acceleration(0, np.nan), ValueError, "left_fps2 must be finite"),
        (lambda car: Controls(0, 9, debug={"plan": [1]}), ValueError, "'plan'"),
        (lambda car: car.rollout(np.zeros((5, 2))), ValueError, r"not \(5, 2\)"),
        (lambda car: car.rollout([[[0, np.nan]]]), ValueError, "accelerations"),
        (lambda car: car.rollout([[[0, 0]]], fields=["z"]), ValueError, "field 'z'"),
        (
            lambda car: car.rollout(np.broadcast_to(0, (10**10, 50, 2))),
            ValueError,
            "memory",
        ),
        (lambda car: car.session.track.racing_line(grip=2), ValueError, "grip"),
        (
            lambda car: chicane.Track("esses").racing_line().follow(car),
            ValueError,
            "for esses.trk",
        ),
        (lambda car: Follower(grp=1), TypeError, "no parameter 'grp', only grip"),
        (lambda car: chicane.built_in("champ"), ValueError, "champion"),
    ],
)
def test_a_mistake_is_named(mistake, error, message):
    with pytest.raises(error, match=message):
        race(lambda self, car: mistake(car))


def test_a_served_drivers_traceback_is_shown(capfd):
    Path("ant.py").write_text(f"{ANT}\nchicane.serve(Ant(grip=3))\n")
    [car] = chicane.race("kidney", "ant.py", laps=1)["cars"]
    assert "ValueError: grip must be" in car["reason"]
    assert 'ant.py", line 8, in start' in capfd.readouterr().err


def test_ctrl_c_ends_a_race_whose_python_driver_is_out():
    def drive(self, car):
        return Controls(0, 200)

    # A job that was started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        race(drive, rivals=["champion"] * 8, laps=100_000)


def test_a_python_without_the_package_is_told_how_to_install_it(monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    monkeypatch.setenv("CHICANE_PYTHON", str(Path("bare/bin/python").absolute()))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    assert "pip install" in str(chicane.race("kidney", written("Ant")[1], laps=1))


def test_a_driver_that_keeps_its_answer_can_race_itself():
    class Keeper(Follower):
        def drive(self, car):
            self.kept = (
                self.line.follow(car),
                PitOrder(),
                car.nearby or getattr(self, "kept", [0])[-1],
            )
            return self.kept[0]

    keeper = Keeper()
    chicane.race("kidney", ["novice", keeper], laps=1, seed=1, grid="entry")
    cars = chicane.race("kidney", [keeper, keeper], laps=1, seed=1)["cars"]
    assert [car["status"] for car in cars] == ["finished"] * 2


def test_parameters_that_an_object_would_miss_are_refused():
    class Early(Follower):
        def __init__(self):
            self.margin = 1 - self.grip

    assert Recipe(Early).seat('{"grip": 0.5}').driver.margin == 0.5
    with pytest.raises(TypeError, match="pass the class Early"):
        Recipe(Early()).seat('{"grip": 0.5}')


def test_the_limits_of_many_lanes_are_given_at_once():
    line = chicane.Track("hook").racing_line()
    places = np.linspace(0, 3000, 50)
    limits = line.speed_limit_at(places, np.array([[0], [8], [10], [12]]))
    assert np.array_equal(limits[0], line.speed_limit_at(places))
    assert np.array_equal(limits[1], line.shifted(8).speed_limit_at(places))
    assert np.allclose(limits[2] ** -2, (limits[1] ** -2 + limits[3] ** -2) / 2)
    assert not np.allclose(limits[0], limits[1])


def test_a_served_drivers_traceback_reaches_a_notebooks_own_stderr():
    Path("ant.py").write_text("import chicane\nchicane.serve(chicane.Driver)\n")
    with contextlib.redirect_stderr(io.StringIO()) as cell:
        chicane.race("kidney", "ant.py", laps=1)
    assert "Traceback" in cell.getvalue() and "no method drive" in cell.getvalue()


def test_a_lane_has_no_kink_at_a_hairpin():
    line = chicane.Track("switchback").racing_line()
    for offset in (-20, 20):
        assert line.shifted(offset).speed_fps.min() > 0.5 * line.speed_fps.min()
    with pytest.raises(TypeError, match="take arrays of offsets"):
        line.shifted([-20, 20])

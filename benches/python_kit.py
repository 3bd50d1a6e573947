"""The kit's speed and its examples' results, against their targets.

Run it with the package installed: `python benches/python_kit.py [speed|ant|mppi] [TRACK ...]`. A
TRACK may be a folder, and the default is the built-in tracks. Times are processor times.
"""

import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import chicane

EXAMPLES = Path(__file__).parents[1] / "drivers/examples"


def least_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(7))


class Follower(chicane.Driver):
    def start(self, session: chicane.Session) -> None:
        self.line = session.track.racing_line(method="k1999")

    def drive(self, car: chicane.Car) -> chicane.Answer:
        self.car = car
        return self.line.follow(car)


class Recorder(Follower):
    """Keeps the car of one tick, and the accelerations from then on."""

    def start(self, session: chicane.Session) -> None:
        super().start(session)
        self.cars: list[chicane.Car] = []
        self.plan: list[tuple[float, float]] = []

    def drive(self, car: chicane.Car) -> chicane.Answer:
        answer = self.line.follow(car)
        self.cars.append(car)
        self.plan.append((answer.forward_fps2, answer.left_fps2))
        return answer


def speed(tracks: list[chicane.Track]) -> None:
    follower, recorder = Follower(), Recorder()
    seconds = least_seconds(lambda: chicane.race(tracks[0], follower, laps=100, seed=1))
    print(
        f"a line follower's tick: {seconds / follower.car.tick * 1e6:.2f} µs (target 3)"
    )

    chicane.race(tracks[0], recorder, laps=2, seed=1)
    noise = np.random.default_rng(1).normal(0, 2, (2000, 40, 2))
    starts = [
        (recorder.cars[at], recorder.plan[at : at + 40] + noise)
        for at in range(0, 500, 50)
    ]
    seconds = least_seconds(lambda: all(car.rollout(plans) for car, plans in starts))
    ticks = len(starts) * noise.size / 2
    print(f"rollouts: {ticks / seconds / 1e6:.1f} million ticks a second (target 8)")


def own_car(track: chicane.Track, drivers: list[Any], **settings: Any) -> Any:
    """The result of the last of the drivers, which starts last."""
    cars = chicane.race(track, drivers, grid="entry", **settings)["cars"]
    return max(cars, key=lambda car: car["entry"])


def alone(driver: Any, tracks: list[chicane.Track], laps: int) -> None:
    usual = [own_car(track, ["k1999"], laps=laps, seed=1) for track in tracks]
    start = time.process_time()
    cars = [own_car(track, [driver], laps=laps, seed=1) for track in tracks]
    pace = sum(car["time_s"] or 0 for car in cars) / (time.process_time() - start)
    ratios = [it["time_s"] / (car["time_s"] or np.inf) for it, car in zip(usual, cars)]
    damaged = [track.name for track, car in zip(tracks, cars) if car["damage_taken"]]
    print(f"alone: {np.mean(ratios):.3f} of k1999, and {min(ratios):.3f} at least")
    print(
        f"{pace:.0f} times real time; damaged on {len(damaged)} of {len(tracks)}",
        *damaged,
    )


def ant(tracks: list[chicane.Track]) -> None:
    driver = runpy.run_path(str(EXAMPLES / "ant.py"))["Ant"]
    alone(driver, tracks, laps=3)
    cars = [own_car(it, ["novice", driver], laps=3, seed=1) for it in tracks]
    print(
        f"passes novice in {sum(car['place'] == 1 for car in cars)} of {len(cars)} races"
    )
    result = chicane.compare(driver, "k1999", tracks, seed=1)
    print(
        "against k1999:", {name: it for name, it in result.items() if np.isscalar(it)}
    )


def mppi(tracks: list[chicane.Track]) -> None:
    alone(runpy.run_path(str(EXAMPLES / "mppi.py"))["Mppi"], tracks, laps=1)


if __name__ == "__main__":
    part, *names = sys.argv[1:] or ["speed"]
    found = map(chicane.Track.find_all, names or chicane.built_in_tracks())
    {"speed": speed, "ant": ant, "mppi": mppi}[part](
        [it for each in found for it in each]
    )

"""What was trained races as it did in training."""

import shlex
import shutil
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from test_envs import RACE, follow

import chicane

SAMPLE = Path(__file__).parents[2] / "tests/env/network-1.policy"


def follower(inputs=47):
    """The layers of a network that does what `follow` does, and flinches from a car ahead."""
    weights = np.zeros((2, inputs))
    weights[0, [10, 11]], weights[1, 37] = (1, -1), -2
    weights[0, 48:49] = -0.1
    return [(weights, [0, -1.5], "linear")]


def episode(act, seed, **settings):
    env = gym.make(RACE, **settings)
    observation, info = env.reset(seed=seed)
    while info["racing"]:
        observation, *_, info = env.step(act(observation))
    return info


def test_the_calls_give_the_commands_json(command):
    drivers = ["-d", "k1999", "-d", "novice"]
    raced = command("race", "kidney", *drivers, "--laps", "3", "--seed", "1")
    assert chicane.race("kidney", ["k1999", "novice"], laps=3, seed=1) == raced

    flags = ["--pairs=2", "--seed=3", "--laps=1", "--no-noise", "--driver=novice"]
    compared = command("compare", "novice", "k1999", "kidney", *flags)
    settings = {"pairs": 2, "seed": 3, "laps": 1, "noise": False}
    assert (
        chicane.compare("novice", "k1999", "kidney", "novice", **settings) == compared
    )
    assert compared["races"][0]["command"].startswith("chicane race kidney")

    timed = [command("bench", "bullring"), chicane.bench("bullring")]
    for run in timed[0]["results"] + timed[1]["results"]:
        del run["plan_s"]
    assert timed[0] == timed[1]


@pytest.mark.skipif(not shutil.which("g++"), reason="it needs a compiler")
def test_the_command_races_robots(command):
    robot = str(Path(__file__).parents[2] / "drivers/examples/driver.cpp")
    raced = command("race", "bullring", "-d", robot, "--laps=1", "--seed=1")
    assert raced["cars"][0]["best_lap_s"]
    assert chicane.race("bullring", robot, laps=1, seed=1) == raced


def test_a_callable_races_as_in_an_episode():
    info = episode(follow, 3, track="esses", laps=1, frame_skip=2, pits="crew")
    [car] = chicane.race("esses", chicane.Policy(follow, frame_skip=2), laps=1, seed=3)[
        "cars"
    ]
    assert (car["driver"], car["best_lap_s"]) == ("follow", info["best_lap_s"])


def test_a_callables_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        chicane.bench("kidney", lambda _: 1 / 0)
    with pytest.raises(ValueError, match="shape"):
        chicane.race("kidney", lambda _: [0])


def test_a_saved_network_is_a_driver(command):
    settings = {
        "track": "esses",
        "laps": 2,
        "frame_skip": 3,
        "rivals": ["novice"],
        "fuel": 150,
    }
    mean, std, [(weights, biases, _)] = np.full(71, 0.5), np.full(71, 2.0), follower(71)
    layers = [(weights * std, biases + weights @ mean, "linear")]
    chicane.save_network(
        "net.policy", layers, gym.make(RACE, **settings), mean=mean, std=std
    )
    info = episode(lambda observation: weights @ observation + biases, 2, **settings)
    line = [
        "esses",
        "-d",
        "net.policy",
        "-d",
        "novice",
        "--laps=2",
        "--seed=2",
        "--fuel=150",
    ]
    [car] = [car for car in command("race", *line)["cars"] if car["driver"] == "net"]
    assert car["best_lap_s"] == pytest.approx(info["best_lap_s"], rel=1e-4)


def test_saving_still_writes_the_network_of_the_sample():
    chicane.save_network("net.policy", follower(), frame_skip=2)
    # Format 2 has another first line, and an appendix before the four bytes of checksum.
    saved, sample = (
        path.read_bytes().partition(b"\n")[2] for path in (Path("net.policy"), SAMPLE)
    )
    assert saved.startswith(sample[:-4])


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        (follower(40), "47"),
        ([(np.zeros((3, 47)), np.zeros(3), "tanh")], "2 outputs"),
        ([(np.zeros((2, 47)), np.zeros(3), "tanh")], "3 biases"),
        ([(np.zeros((2, 47)), np.zeros(2), "cube")], "cube"),
        ([(np.full((2, 47), np.nan), np.zeros(2), "tanh")], "NaN"),
    ],
)
def test_a_network_that_cannot_drive_is_refused(layers, message):
    with pytest.raises(ValueError, match=message):
        chicane.save_network("net.policy", layers)
    assert not Path("net.policy").exists()


def test_a_served_policy_has_the_same_observations():
    Path("served.py").write_text(
        "import chicane, numpy\n"
        "seen = []\n"
        "def act(o):\n"
        "    seen.append(o)\n"
        "    print('thinking')\n"
        "    if len(seen) == 300:\n"
        f"        numpy.save({str(Path('seen.npy').resolve())!r}, seen)\n"
        "    return [o[10] - o[11], -1.5 - 2 * o[37]]\n"
        "chicane.serve(act, neighbours=2, frame_skip=2)\n"
    )
    seen = []

    def act(observation):
        seen.append(observation)
        return follow(observation)

    laps = [
        chicane.race("esses", [driver, "novice"], laps=1, seed=1)["cars"]
        for driver in (
            f"exec:{shlex.quote(sys.executable)} served.py",
            chicane.Policy(act, neighbours=2, frame_skip=2),
        )
    ]
    assert np.abs(np.array(seen)[:, 47:]).max() > 0.5
    np.testing.assert_allclose(np.load("seen.npy"), seen[:300], atol=1e-5)
    assert laps[0][0]["best_lap_s"] == pytest.approx(laps[1][0]["best_lap_s"], rel=1e-4)


def test_tracks_and_lines_are_arrays():
    track = chicane.Track("kidney")
    points, line = track.points(5), track.line("k1999")
    widths = np.linalg.norm(points["left_ft"] - points["right_ft"], axis=1)
    np.testing.assert_allclose(widths, track.width_ft)
    assert abs(points["curvature_per_ft"].sum() * 5) == pytest.approx(
        2 * np.pi, rel=0.03
    )
    assert line["position_ft"].shape == (len(line["speed_fps"]), 2)
    assert 0 < line["to_right_ft"].min() < line["to_right_ft"].max() < track.width_ft
    with pytest.raises(ValueError, match="plans no line"):
        track.line("novice")

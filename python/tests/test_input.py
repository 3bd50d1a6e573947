"""Arrays as people bring them, mistakes, Ctrl-C and forks."""

import multiprocessing
import os
import signal
import threading
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import chicane

RACE = "chicane/Race-v0"


def stepped(actions, **settings):
    envs = gym.make_vec(RACE, num_envs=3, **settings)
    envs.reset(seed=1)
    return envs.step(actions)[0]


def test_any_array_gives_the_same_step():
    actions = np.array([[0.5, 1], [-0.25, 0.75], [0.125, -1]], np.float32)
    packed = np.zeros(3, [("pad", "u1"), ("action", "f8", 2)])
    packed["action"] = actions
    for other in [
        *(
            actions.astype(kind)
            for kind in (np.float16, np.float64, np.longdouble, ">f4")
        ),
        np.asfortranarray(actions),
        np.repeat(actions, 2, axis=1)[:, ::2],
        actions[::-1].copy()[::-1],
        packed["action"],
        np.frombuffer(b"\0" + actions.tobytes(), np.float32, offset=1).reshape(3, 2),
        actions.tolist(),
    ]:
        assert np.array_equal(stepped(other), stepped(actions))


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        (np.zeros((2, 3)), r"shape \(3, 2\), not \(2, 3\)"),
        (np.zeros(6), r"not \(6,\)"),
        (None, r"not \(\)"),
        ([[0, 0], [0, np.nan], [0, 0]], "environment 1 is NaN"),
        (np.full((3, 2), np.inf), "is inf"),
    ],
)
def test_a_bad_action_is_named(actions, message):
    with pytest.raises(ValueError, match=message):
        stepped(actions)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"track": "kidny"}, "kidney"),
        ({"track": []}, "number of tracks"),
        ({"rivals": ["k199"]}, "k1999"),
        ({"rivals": 3}, "rivals"),
        ({"rivals": ["exec:false"]}, "cannot start"),
        ({"rivals": ["novice"] * 64}, "64 cars"),
        ({"observation": "pixels"}, "observation.*pixels.*rays"),
        ({"lapz": 1}, "lapz.*laps"),
        ({"laps": 0}, "laps"),
        ({"laps": -1}, "laps"),
        ({"surface": 3}, "surface"),
        ({"frame_skip": 0}, "frame_skip"),
        ({"neighbours": 99}, "neighbours"),
        ({"threads": 0}, "threads"),
        ({"reward": {"speed": 1}}, "speed.*progress"),
        ({"reward": {"progress": float("nan")}}, "reward.*NaN"),
        ({"start": {"distance_ft": 1e9, "speed_fps": 50}}, "distance_ft"),
        ({"start": "pits"}, "start.*grid"),
        ({"num_envs": 10**12}, "num_envs"),
        ({"num_envs": -1}, "num_envs"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        chicane.VectorEnv(**settings)


def test_a_file_of_another_kind_is_not_replaced():
    env, notes = gym.make("chicane/Race-v0"), Path("notes.txt")
    notes.write_text("mine")
    layers = [(np.zeros((2, *env.observation_space.shape)), np.zeros(2), "linear")]
    with pytest.raises(OSError, match="not a replay"):
        env.reset(options={"replay": notes})
    with pytest.raises(OSError, match="not a saved network"):
        chicane.save_network(notes, layers, env)
    assert notes.read_text() == "mine"
    for _ in range(2):
        env.reset(options={"replay": "a.replay"})
        chicane.save_network("a.policy", layers, env)


def test_a_step_needs_an_episode():
    for env, action in [
        (chicane.Env(), [0, 0]),
        (chicane.VectorEnv(1, "pendulum"), [[0]]),
        (chicane.parallel_env(), {}),
    ]:
        with pytest.raises(RuntimeError, match="call reset"):
            env.step(action)
    env = chicane.Env(max_episode_steps=1)
    env.reset()
    assert env.step([0, 0])[3] is True
    with pytest.raises(RuntimeError, match="call reset"):
        env.step([0, 0])


@pytest.mark.parametrize(
    "work",
    [
        lambda: chicane.compare("novice", "novice", "kidney", pairs=10**7),
        lambda: chicane.race("kidney", lambda _: time.sleep(1000)),
        lambda: chicane.VectorEnv(10_000, track="random", rivals=["k1999"]).reset(),
    ],
)
def test_ctrl_c_ends_a_long_call(work):
    timer = threading.Timer(
        0.5, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]
    )
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        work()
    timer.join()


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_child_goes_on():
    envs = gym.make_vec(RACE, num_envs=4, threads=2)
    envs.reset(seed=1)

    def work():
        laps = chicane.bench("bullring", ["k1999", "novice"], laps=1)["results"][0][
            "laps"
        ]
        return laps, envs.step(np.ones((4, 2)))[1].tolist()

    work()
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe()
    child = context.Process(target=lambda: sender.send(work()), daemon=True)
    child.start()
    assert receiver.poll(120)
    assert receiver.recv() == work()
    child.join()

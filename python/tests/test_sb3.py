"""Stable-Baselines3, and the tutorial."""

import os
import re
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO, SAC, TD3
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
from test_drivers import episode
from test_envs import RACE

import chicane
import chicane.sb3

TUTORIAL = Path(__file__).parents[2] / "docs/train/python-tutorial.md"


def run_tutorial(steps=None):
    code = "".join(re.findall(r"```python\n(.*?)```", TUTORIAL.read_text(), re.DOTALL))
    if steps:
        code, count = re.subn(r"STEPS = .*", f"STEPS = {steps}", code)
        assert count == 1
    names = {}
    with pytest.warns(UserWarning, match="sees no other cars"):
        exec(code, names)  # noqa: S102
    return names


def test_the_adapter_steps_as_sb3s_own():
    settings = {"start": "pack", "max_episode_steps": 30}
    ours = chicane.sb3.SB3VecEnv(RACE, 3, **settings)
    theirs = DummyVecEnv([lambda: gym.make(RACE, **settings)] * 3)
    ours.seed(5)
    theirs.seed(5)
    assert np.array_equal(ours.reset(), theirs.reset())
    truncations = set()
    for _ in range(100):
        (*step, infos), (*expected, others) = (
            env.step(np.ones((3, 2))) for env in (ours, theirs)
        )
        assert all(map(np.array_equal, step, expected))
        for index in np.flatnonzero(step[2]):
            assert gym.utils.env_checker.data_equivalence(
                infos[index], others[index], exact=True
            )
            truncations.add(infos[index]["TimeLimit.truncated"])
    assert truncations == {False, True}


@pytest.mark.parametrize(
    ("algorithm", "activation", "action"),
    [
        (PPO, torch.nn.Tanh, "acceleration"),
        (PPO, torch.nn.ELU, "raw"),
        (SAC, torch.nn.SiLU, "raw"),
        (TD3, torch.nn.ReLU, "acceleration"),
    ],
)
def test_a_saved_model_drives_as_it_predicts(algorithm, activation, action, command):
    envs = VecNormalize(
        chicane.sb3.SB3VecEnv(RACE, 8, start="pack", action=action), clip_obs=2
    )
    network = {"activation_fn": activation, "net_arch": [16, 8]}
    buffer = {} if algorithm is PPO else {"buffer_size": 8}
    model = algorithm(
        "MlpPolicy", envs, policy_kwargs=network, seed=1, device="cpu", **buffer
    )
    envs.reset()
    chicane.sb3.save(model, "model.policy")

    def act(observation):
        return model.predict(envs.normalize_obs(observation), deterministic=True)[0]

    settings = {"grid": "entry", "noise": False, "action": action, "neighbours": 0}
    env = gym.make(RACE, **settings)
    observation, _ = env.reset(seed=1)
    for _ in range(10):
        observation, *_, info = env.step(act(observation))
    line = [
        "kidney",
        "-d",
        "model.policy",
        "--laps=1",
        "--no-noise",
        "--fuel=150",
        "--telemetry=ticks.csv",
    ]
    command("race", *line)
    ticks = np.genfromtxt("ticks.csv", delimiter=",", names=True, max_rows=12)
    assert (ticks["x_ft"][10], ticks["y_ft"][10]) == pytest.approx(
        (info["x_ft"], info["y_ft"]), abs=2e-3
    )


def test_the_tutorial_runs():
    names = run_tutorial(steps=30_000)
    assert names["info"]["laps"] == 2
    assert {car["driver"] for car in names["result"]["cars"]} == {"ppo", "k1999"}


@pytest.mark.skipif("CHICANE_SLOW" not in os.environ, reason="it trains for minutes")
def test_the_tutorial_reaches_its_figures(command):
    started = time.process_time()
    model = run_tutorial()["model"]
    seconds = time.process_time() - started

    def act(observation):
        return model.predict(model.env.normalize_obs(observation), deterministic=True)[
            0
        ]

    info = episode(act, 1, track="esses", laps=5, frame_skip=4, noise=False)
    saved, k1999 = command("bench", "esses", "-d", "ppo.policy", "-d", "k1999")[
        "results"
    ]
    print(f"{seconds:.0f} s; in Python {info}; saved {saved}; k1999 {k1999}")
    assert k1999["best_lap_s"] / info["best_lap_s"] >= 0.9
    assert info["damage"] == saved["damage"] == 0
    assert saved["best_lap_s"] == pytest.approx(info["best_lap_s"], rel=1e-3)

"""The environments keep their frameworks' rules."""

import copy
import os
import pickle
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test

import chicane

RACE = "chicane/Race-v0"
NAMES = [
    f"chicane/{name}-v0"
    for name in ["Race", "Pendulum", "CartPole", "Acrobot", "Swimmer"]
]


def follow(observation):
    return [observation[10] - observation[11], -1.5 - 2 * observation[37]]


def same(first, second):
    return data_equivalence(first, second, exact=True)


@pytest.mark.parametrize("name", NAMES)
def test_gymnasium_accepts(name):
    check_env(gym.make(name).unwrapped)


@pytest.mark.parametrize(
    "settings",
    [
        {"observation": "rays", "rivals": ["novice"], "start": "pack"},
        {
            "observation": "dac",
            "surface": 2,
            "track": ["hook", chicane.Track.generate(1)],
        },
        {"observation": "line", "track": "bullring", "frame_skip": 3},
        {"track": "random"},
    ],
)
def test_gymnasium_accepts_other_races(settings):
    check_env(gym.make(RACE, **settings).unwrapped, skip_render_check=True)


def test_pettingzoo_accepts():
    parallel_api_test(chicane.parallel_env(track="kidney", cars=6), num_cycles=1000)
    parallel_api_test(
        chicane.parallel_env(cars=2, rivals=["novice"], max_episode_steps=9)
    )
    parallel_seed_test(lambda: chicane.parallel_env(cars=3))


@pytest.mark.parametrize("name", [RACE, "chicane/CartPole-v0"])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_native_vector_steps_as_gymnasiums_own(name, mode):
    settings = {"num_envs": 3, "max_episode_steps": 45}
    if name == RACE:
        settings.update(num_envs=35, start="pack", frame_skip=2, max_episode_steps=25)
    native = gym.make_vec(name, threads=2, autoreset_mode=mode, **settings)
    own = gym.make_vec(
        name,
        vectorization_mode="sync",
        vector_kwargs={"autoreset_mode": mode},
        **settings,
    )
    assert same(native.reset(seed=4), own.reset(seed=4))
    native.action_space.seed(1)
    ends = np.zeros(2)
    for _ in range(100):
        actions = native.action_space.sample() / 2 + np.float32(0.5)
        (*ours, info), (*theirs, expected) = native.step(actions), own.step(actions)
        assert same(ours, theirs)
        assert info.keys() - {"final_info", "_final_info"} <= expected.keys()
        for index in np.flatnonzero(expected.get("_final_obs", [])):
            assert same(info["final_obs"][index], expected["final_obs"][index])
        ends += ours[2].sum(), ours[3].sum()
    assert ends.all()


def test_a_mask_resets_only_its_environments():
    envs = gym.make_vec(RACE, num_envs=2, autoreset_mode="Disabled")
    start, _ = envs.reset(seed=1)
    moved, *_ = envs.step(np.ones((2, 2)))
    after, _ = envs.reset(options={"reset_mask": np.array([True, False])})
    assert same(after, np.stack([start[0], moved[1]]))


def test_batched_races_are_those_of_pettingzoo():
    races, race = chicane.vector_parallel_env(2, cars=3), chicane.parallel_env(cars=3)
    races.reset(seed=6)
    race.reset(seed=7)
    actions = np.array([[0.4, 1], [-0.1, 1], [0, 0.5]])
    while race.agents:
        observations, rewards, terminated, _, info = races.step([actions, actions])
        one = race.step(dict(zip(race.possible_agents, actions)))
        for agent in one[0]:
            row = (1, race.possible_agents.index(agent))
            assert same(observations[row], one[0][agent])
            assert (rewards[row], terminated[row]) == (one[1][agent], one[2][agent])
    assert not info["racing"][1].any()
    assert races.step([actions, actions])[4]["racing"][1].all()


def test_the_reward_is_the_sum_of_its_terms():
    env = gym.make(RACE, rivals=["novice"] * 3, grid="last", reward={"passing": 2})
    observation, info = env.reset(seed=1)
    assert (info["place"], observation.shape) == (4, (71,))
    totals, terminated = {}, False
    while not terminated:
        place = info["place"]
        _, reward, terminated, _, info = env.step([0, 1])
        terms = {
            name: value for name, value in info.items() if name.startswith("reward_")
        }
        assert reward == pytest.approx(sum(terms.values()))
        totals = {name: totals.get(name, 0) + value for name, value in terms.items()}
    assert totals["reward_progress"] > 0 > totals["reward_off_road"]
    assert totals["reward_damage"] == pytest.approx(-0.001 * info["damage"])
    assert totals["reward_passing"] == 2 * (4 - place)


def test_a_start_at_a_chosen_place():
    env = gym.make(RACE)
    place = {"distance_ft": 900, "to_right_ft": 12, "speed_fps": 70}
    _, info = env.reset(options={"start": place})
    assert (info["distance_ft"], info["speed_fps"]) == pytest.approx((900, 70))
    assert env.reset()[1]["speed_fps"] == pytest.approx(20)


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]
)
def test_a_copy_goes_on_as_the_original(clone):
    track = Path("own.trk")
    track.write_text((Path(__file__).parents[2] / "tracks/hook.trk").read_text())
    env = gym.make(RACE, track=track, rivals=["k1999"], start="pack")
    env.reset(seed=2)
    observation, _ = env.reset()
    for _ in range(30):
        observation, *_ = env.step(follow(observation))
    envs = gym.make_vec(RACE, num_envs=2, start="pack")
    envs.reset(seed=1)
    field = chicane.parallel_env(cars=2)
    field.reset()
    track.unlink()

    twin = clone(env)
    assert same(twin.step([0, 1]), env.step([0, 1]))
    assert same(twin.reset(), env.reset())
    assert same(clone(envs).reset(), envs.reset())
    actions = dict.fromkeys(field.agents, (0, 1))
    assert same(clone(field).step(actions), field.step(actions))


def test_pictures_show_the_car_move():
    env = gym.make(RACE, render_mode="rgb_array", frame_skip=20)
    env.reset(seed=1)
    before = env.render()
    env.step([0, 1])
    assert (before.shape, before.dtype) == ((600, 800, 3), np.uint8)
    assert (before != env.render()).any()


def test_an_episode_is_saved_as_a_replay():
    env = gym.make(RACE, track="bullring", laps=1, rivals=["novice"])
    replay = [sys.executable, "-m", "chicane", "replay", "race.replay"]
    for drive, laps in [(follow, 1), (lambda _: [0, 1], 0)]:
        observation, _ = env.reset(seed=1, options={"replay": Path("race.replay")})
        steps, terminated = 0, False
        while not terminated:
            observation, _, terminated, _, info = env.step(drive(observation))
            steps += 1
        assert info["laps"] == laps
        subprocess.run(
            [*replay, "--verify" if laps else "--telemetry=a.csv"], check=True
        )
    assert [path.name for path in Path().glob("race*")] == ["race.replay"]
    rows = Path("a.csv").read_text().splitlines()
    assert len(rows) == pytest.approx(2 * steps, abs=3)


def test_a_pause_changes_nothing_with_a_program_for_a_rival():
    rival = Path(__file__).parents[2] / "drivers/examples/driver.py"
    envs = gym.make_vec(RACE, num_envs=2, rivals=rival, threads=2)

    def run(pause):
        envs.reset(seed=1)
        for _ in range(10):
            envs.step([[0, 0.5]] * 2)
        time.sleep(pause)
        return [envs.step([[0, 0.5]] * 2)[0] for _ in range(10)][-1]

    # Longer than a rival's time for a tick.
    seen = run(9 if "CHICANE_SLOW" in os.environ else 0.1)
    assert seen[:, 47].all()
    assert same(seen, run(0))
    envs.close()

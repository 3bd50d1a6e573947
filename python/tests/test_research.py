"""Outcomes, observations, experts, residuals, pools, pit stops and snapshots."""

import copy
import os
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test
from test_drivers import episode, follower
from test_envs import RACE, follow, same

import chicane
from chicane import Outcome, Pool
from chicane.sb3 import SB3VecEnv

PROGRAM = str(Path(__file__).parents[2] / "drivers/examples/driver.py")


def obeying(**settings):
    """The last info of an episode in which the agent does what the expert says."""
    env = gym.make(RACE, **settings)
    _, info = env.reset(seed=1)
    while info["racing"]:
        assert info["expert_action"] in env.action_space
        info = env.step(info["expert_action"])[4]
    return info


def raced(driver, track="kidney", **settings):
    return chicane.race(track, driver, seed=1, **settings)["cars"][0]


def constant(action, inputs=47):
    return [(np.zeros((len(action), inputs)), action, "linear")]


@pytest.mark.parametrize(
    ("act", "settings", "outcome", "place"),
    [
        (follow, {"rivals": None}, Outcome.FINISHED, 1),
        (lambda _: [0, 1], {}, Outcome.OFF_ROAD, 3),
        (lambda _: [0, -1], {"rivals": None}, Outcome.STALLED, 1),
        (follow, {"rivals": None, "fuel": 1, "laps": 3}, Outcome.OUT_OF_FUEL, 1),
    ],
)
def test_info_tells_the_outcome(act, settings, outcome, place):
    usual = {"track": "esses", "laps": 1, "rivals": ["novice"] * 2, "grid": "entry"}
    info = episode(act, 1, **usual | settings)
    assert (Outcome(info["outcome"]), info["place"]) == (outcome, place)


def test_agents_that_are_out_are_placed_by_how_far_they_got():
    races = chicane.vector_parallel_env(1, cars=2, rivals="novice", grid="entry")
    _, info = races.reset(seed=1)
    while info["racing"].any():
        info = races.step([[[0.3, 1], [0, 1]]])[4]
    # The first agent turns off at once, and the second runs on at the first corner.
    assert info["place"].tolist() == [[3, 2]]


def test_everything_at_once_keeps_the_frameworks_rules():
    settings = {
        "track": ["hook", "narrow"],
        "observation": ["ahead", "state", "lidar"],
        "rivals": Pool({"novice": 1, "k1999": 1}, cars=2),
        "surface": [1, 2],
        "fuel": (20, 150),
        "expert": "k1999",
        "action": "residual",
        "base": "novice",
        "pits": "agent",
    }
    check_env(gym.make(RACE, **settings).unwrapped, skip_render_check=True)
    parallel_api_test(chicane.parallel_env(cars=2, **settings), num_cycles=50)


def test_observations_are_joined_in_order():
    def seen(observation, **settings):
        env = gym.make(RACE, observation=observation, start="pack", **settings)
        return env.reset(seed=1)[0]

    kinds = ["lidar", "line", "state", "ahead"]
    assert same(seen(kinds), np.concatenate([seen(kind) for kind in kinds]))
    both, ahead = (seen(kind, rivals="novice") for kind in (["dac", "ahead"], "ahead"))
    assert same(both[6:], ahead)


def test_the_state_is_raw():
    place = {"distance_ft": 10, "to_right_ft": 12, "speed_fps": 70}
    env = chicane.parallel_env(
        cars=1, rivals="novice", grid="last", observation="state", start=place, fuel=40
    )
    observations, infos = env.reset(seed=1)
    state, info, track = observations["car_0"], infos["car_0"], chicane.Track("kidney")
    assert state[[0, 1, 3, 6, 7, 9, 10, 11, 15]] == pytest.approx(
        [
            info["x_ft"],
            info["y_ft"],
            70,
            40,
            0,
            10,
            track.width_ft - 12,
            12,
            track.length_ft,
        ]
    )
    assert state[33:45] == pytest.approx([1, 0, 30] + [0] * 9, abs=1e-3)
    assert env.state() in env.state_space
    own, rival = env.state().reshape(2, 17)
    assert same(own, state[:17]) and rival[9] == pytest.approx(40)


def feet(observation):
    ranges = observation[3:].astype(float)
    return 200 * ranges / np.sqrt(1 - ranges**2)


def test_lidar_stops_at_cars():
    place = {"distance_ft": 10, "to_right_ft": 12, "speed_fps": 70}
    lidar = {"rays": 3, "spread_deg": 270}
    env = gym.make(
        RACE,
        observation="lidar",
        lidar=lidar,
        rivals="novice",
        neighbours=0,
        grid="last",
        start=place,
    )
    width = chicane.Track("kidney").width_ft
    assert feet(env.reset(seed=1)[0]) == pytest.approx([width - 12, 20, 12], abs=1e-2)


@pytest.mark.parametrize("name", ["esses", "switchback"])
def test_lidar_ends_on_a_wall_in_every_direction(name):
    road = chicane.Track(name).points(0.5)
    walls = np.vstack([road["left_ft"], road["right_ft"]])
    lidar = {"rays": 16, "spread_deg": 360}
    envs = gym.make_vec(
        RACE, 20, track=name, observation=["state", "lidar"], lidar=lidar, start="pack"
    )
    for seen in envs.reset(seed=1)[0]:
        angles = seen[2] + np.radians(22.5 * (7.5 - np.arange(16)))
        rays = feet(seen[33:])[:, None] * np.stack([np.cos(angles), np.sin(angles)], 1)
        for end in seen[:2] + rays:
            assert np.linalg.norm(walls - end, axis=1).min() < 1


@pytest.mark.parametrize("pits", [None, "crew"])
def test_a_race_shows_what_an_episode_does(pits):
    settings = {
        "observation": ["ahead", "state", "lidar"],
        "frame_skip": 2,
        "pits": pits,
    }
    env, seen = gym.make(RACE, rivals="novice", laps=1, **settings), ([], [])

    def watching(into):
        return lambda observation: into.append(observation) or follow(observation)

    episode(watching(seen[0]), 1, rivals="novice", laps=1, **settings)
    chicane.race(
        "kidney", [chicane.Policy(watching(seen[1]), env), "novice"], laps=1, seed=1
    )
    assert len(seen[0]) > 100 and same(seen[0], seen[1][: len(seen[0])])


@pytest.mark.parametrize(
    ("expert", "settings"),
    [
        ("champion", {}),
        ("k1999", {"action": "raw"}),
        ("k1999", {"action": "residual", "base": "k1999"}),
        (PROGRAM, {}),
    ],
)
def test_an_experts_actions_drive_its_laps(expert, settings):
    info = obeying(expert=expert, laps=1, fuel=100, **settings)
    own = raced(expert, laps=1, fuel=100)
    assert (info["best_lap_s"], info["damage"]) == (
        pytest.approx(own["best_lap_s"], rel=5e-3),
        0,
    )


def test_an_expert_labels_where_the_agent_has_gone():
    env = gym.make(RACE, expert="champion", frame_skip=2)
    _, info = env.reset(seed=1)
    for _ in range(10):
        info = env.step([0.5, 0.5])[4]
    assert info["expert_action"][0] < 0
    while info["racing"] and not info["laps"]:
        info = env.step(info["expert_action"])[4]
    assert info["laps"] == 1

    envs = SB3VecEnv(num_envs=2, expert="novice")
    envs.reset()
    assert envs.step(np.zeros((2, 2)))[3][1]["expert_action"] in envs.action_space


def test_a_residual_of_nothing_is_its_base():
    settings = {"action": "residual", "base": "k1999", "laps": 1, "fuel": 100}
    own = raced("k1999", laps=1, fuel=100)["best_lap_s"]
    assert episode(lambda _: [0, 0], 1, **settings)["best_lap_s"] == own
    assert episode(lambda _: [1e-6, 0], 1, **settings)["best_lap_s"] == pytest.approx(
        own, rel=2e-3
    )
    assert episode(lambda _: [0, -0.25], 1, **settings)["best_lap_s"] > 1.01 * own


@pytest.mark.parametrize("base", ["k1999", "inner.policy"])
def test_a_saved_network_keeps_its_base(base):
    chicane.save_network("inner.policy", follower())
    settings = {
        "track": "esses",
        "action": "residual",
        "base": base,
        "laps": 1,
        "fuel": 100,
    }
    info = episode(lambda _: [0, -0.125], 1, **settings)
    env = gym.make(RACE, **settings)
    chicane.save_network("net.policy", constant([0, -0.125]), env)
    for driver in [chicane.Policy(lambda _: [0, -0.125], env), "net.policy"]:
        assert (
            raced(driver, "esses", laps=1, fuel=100)["best_lap_s"] == info["best_lap_s"]
        )
        Path("inner.policy").unlink(missing_ok=True)
    with pytest.raises(ValueError, match="built-in driver or a trained file"):
        chicane.save_network(
            "net.policy", constant([0, 0]), action="residual", base=PROGRAM
        )


def test_each_episode_draws_its_conditions():
    tracks = ["hook", "narrow", "flowing"]
    envs = gym.make_vec(
        RACE,
        24,
        track=tracks,
        surface=[1, "asphalt"],
        fuel=(20, 50),
        observation="state",
    )
    states, info = envs.reset(seed=1)
    assert (set(info["track"]), set(info["surface"])) == ({0, 1, 2}, {1, 2})
    assert 20 <= info["fuel_lb"].min() < 30
    assert 40 < info["fuel_lb"].max() <= 50
    for state, index, seed in zip(states, info["track"].astype(int), info["seed"]):
        track = envs.tracks[index]
        if index:
            track = chicane.Track.generate(int(seed), track)
            assert 30 <= track.width_ft <= 52
        assert state[15] == pytest.approx(track.length_ft)
    assert same(states[:, 16] > 50, info["surface"] == 2)


def test_a_pool_can_change_while_a_batch_runs():
    pool = Pool({"novice": 3, "k1999": 1, "td": 0}, cars=2)
    envs = gym.make_vec(RACE, 200, rivals=pool, max_episode_steps=2)
    drawn = envs.reset(seed=1)[1]["rivals"]
    assert np.bincount(drawn.ravel()) / 400 == pytest.approx([0.75, 0.25], abs=0.07)

    chicane.save_network("parked.policy", constant([0, -1]))
    pool.update({"parked.policy": 1, "novice": 0})
    del pool["k1999"]
    with pytest.raises(ValueError, match="missing.policy"):
        pool["missing.policy"] = 1
    with pytest.raises(ValueError, match="above 0"):
        del pool["parked.policy"]
    infos = [envs.step(np.zeros((200, 2)))[4] for _ in range(3)]
    assert same(infos[1]["rivals"], drawn)
    assert {pool.drivers[index] for index in infos[2]["rivals"].flat} == {
        "parked.policy"
    }


def test_setting_a_weight_reads_the_file_again():
    def rivals_speed():
        env.reset(seed=1)
        env.step({"car_0": [0, 0]})
        return env.state()[17 + 3]

    chicane.save_network("latest.policy", constant([0, -1]))
    env = chicane.parallel_env(cars=1, rivals=Pool({"latest.policy": 1}), frame_skip=10)
    chicane.save_network("latest.policy", constant([0, 1]))
    assert rivals_speed() < 20
    env.pool["latest.policy"] = 1
    assert rivals_speed() > 20


def test_a_pool_needs_no_file_of_a_driver_that_has_left():
    chicane.save_network("old.policy", constant([0, 1]))
    pool = Pool({"old.policy": 1, "k1999": 1})
    del pool["old.policy"]
    os.remove("old.policy")
    _, info = chicane.Env(rivals=pool).reset(seed=1)
    assert pool.drivers[info["rivals"][0]] == "k1999"


def test_an_environment_takes_its_drivers_by_name():
    experts = [chicane.built_in("k1999"), "k1999"]
    infos = [chicane.Env(expert=it).reset(seed=1)[1] for it in experts]
    assert np.array_equal(*(info["expert_action"] for info in infos))
    for role in ("expert", "base", "rivals"):
        with pytest.raises(TypeError, match=f"{role}: .* FILE.py"):
            chicane.Env(**{role: chicane.Driver()})


def test_the_crew_or_the_agent_makes_the_stops():
    race = {"track": "bullring", "laps": 12, "fuel": 4}
    assert obeying(expert="k1999", **race)["outcome"] == Outcome.OUT_OF_FUEL
    for pits in ["crew", "agent"]:
        info = obeying(expert="k1999", pits=pits, **race)
        assert (info["outcome"], info["pit_stops"]) == (Outcome.FINISHED, 1)
        assert info["reward_off_road"] == info["damage"] == 0


@pytest.mark.parametrize(("pits", "order"), [("crew", []), ("agent", [1, -0.875, 1])])
def test_stops_are_the_same_in_a_race(pits, order):
    race = {"track": "bullring", "laps": 12, "fuel": 4}
    settings = {"action": "residual", "base": "k1999", "pits": pits, "frame_skip": 3}
    info = episode(lambda _: [0, -0.125, *order], 1, **race, **settings)
    chicane.save_network("net.policy", constant([0, -0.125, *order]), **settings)
    car = raced("net.policy", **race)
    assert info["outcome"] == Outcome.FINISHED
    assert (car["pit_stops"], car["lap_times_s"][-1]) == (
        info["pit_stops"],
        info["last_lap_s"],
    )
    assert car["pit_stops"] > 0


def test_a_network_starts_with_the_fuel_that_it_needs():
    chicane.save_network("net.policy", follower())
    car = raced("net.policy", "esses", laps=2)
    assert (car["status"], car["pit_stops"]) == ("finished", 0)
    assert car["fuel_lb"] < 15


def steps(env, count=40):
    """What `env` gives for some fixed actions, through the ends of episodes."""
    results = []
    for step in range(count):
        action = [0.2 * np.sin(step), 0.5]
        if isinstance(env, chicane.ParallelEnv):
            is_over = not env.agents
            results.append(
                env.reset() if is_over else env.step(dict.fromkeys(env.agents, action))
            )
        else:
            results.append(env.step(np.resize(action, env.action_space.shape)))
            if isinstance(env, chicane.Env) and any(results[-1][2:4]):
                results.append(env.reset())
    return results


KINDS = [
    lambda: chicane.Env(rivals=["champion", "ace", "k1999", "td", "novice"], **PACK),
    lambda: chicane.Env(
        expert="champion", action="residual", base="k1999", pits="crew", **PACK
    ),
    lambda: chicane.VectorEnv(
        3, track=["hook", "narrow"], surface=[1, 2], frame_skip=3
    ),
    lambda: chicane.VectorEnv(3, rivals=Pool({"net.policy": 1, "k1999": 1}, 2), **PACK),
    lambda: chicane.VectorEnv(2, "cartpole", max_episode_steps=30),
    lambda: chicane.parallel_env(cars=3, **PACK),
    lambda: chicane.vector_parallel_env(2, cars=2, rivals="k1999", **PACK),
]
PACK = {"start": "pack", "track": "bullring", "frame_skip": 3, "max_episode_steps": 30}


@pytest.mark.parametrize("make", KINDS)
def test_snapshots_and_copies_go_on_as_the_original(make):
    chicane.save_network("net.policy", follower(), frame_skip=2)
    env = make()
    env.reset(seed=1)
    before = steps(env, 17)
    saved, twins = env.snapshot(), [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = steps(env)
    for twin in twins:
        assert same(steps(twin), expected)
    for each in [env, env, twins[0]]:
        observation, _ = each.restore(saved)
        if not isinstance(env, chicane.ParallelEnv):
            assert same(observation, before[-1][0])
        assert same(steps(each), expected)


def test_a_restored_race_can_be_drawn():
    env = chicane.Env(render_mode="rgb_array", frame_skip=10)
    env.reset(seed=1)
    env.step([0, 1])
    saved = env.snapshot()
    env.step([0, 1])
    later = env.render()
    env.restore(saved)
    assert (env.render() != later).any()


def test_snapshots_that_cannot_work_are_refused():
    env, other = chicane.Env(), chicane.Env(rivals=PROGRAM)
    with pytest.raises(RuntimeError, match="call reset"):
        env.snapshot()
    env.reset()
    other.reset()
    with pytest.raises(ValueError, match="another environment"):
        other.restore(env.snapshot())
    with pytest.raises(ValueError, match="external driver"):
        other.snapshot()
    other.close()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"action": "residual"}, "base"),
        ({"base": "k1999"}, "residual"),
        ({"expert": "exec:false"}, "cannot start"),
        ({"observation": []}, "empty"),
        ({"observation": ["dac", "dac"]}, "twice"),
        ({"lidar": {"rays": 9}}, 'no "lidar"'),
        ({"observation": "lidar", "lidar": {"rays": 10**9}}, "2048 rays"),
        ({"rivals": {"novice": 1}}, "Pool"),
        ({"rivals": Pool({"novice": 1}, cars=0)}, "cars"),
        ({"surface": "ice"}, "asphalt"),
        ({"laps": [1, 2]}, "got a list, expected a whole number"),
        ({"fuel": (50, 20)}, "fuel"),
        ({"fuel": (1, 2, 3)}, "least and the most"),
        ({"pits": "me"}, "crew"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        chicane.Env(**settings)

"""What was trained under a wrapper drives as it did, or is refused; and frameworks' corners."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.vec_env import SubprocVecEnv, VecFrameStack, VecNormalize
from test_drivers import follower
from test_envs import RACE, follow, same

import chicane
from chicane.sb3 import SB3VecEnv, save


class Shaped(gym.RewardWrapper):
    def reward(self, reward):
        return 2 * reward


def rescaled(env):
    return wrappers.RescaleAction(env, np.float32(0), np.float32(1))


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: rescaled(gym.make(RACE)), "RescaleAction"),
        (lambda: wrappers.NormalizeObservation(gym.make(RACE)), "NormalizeObservation"),
        (lambda: wrappers.FrameStackObservation(gym.make(RACE), 2), "FrameStack"),
        (lambda: wrappers.vector.NormalizeObservation(gym.make_vec(RACE)), "Normalize"),
        (lambda: gym.make_vec(RACE, 1, "sync", wrappers=[rescaled]), "RescaleAction"),
        (lambda: gym.make_vec(RACE, 1, "async", wrappers=[rescaled]), "RescaleAction"),
        (lambda: VecFrameStack(SB3VecEnv(), 2), "VecFrameStack"),
        (lambda: VecNormalize(SB3VecEnv()), "VecNormalize"),
    ],
)
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_wrapper_that_a_race_lacks_is_named(make, name):
    env = make()
    with pytest.raises(ValueError, match=name):
        chicane.save_network("net.policy", follower(), env)
    with pytest.raises(ValueError, match=name):
        chicane.Policy(follow, env)
    env.close()


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_harmless_wrappers_pass():
    def make():
        return wrappers.RecordEpisodeStatistics(gym.make(RACE, frame_skip=3))

    for env in [Shaped(wrappers.ClipAction(make())), SubprocVecEnv([make], "fork")]:
        assert chicane.Policy(follow, env).settings["frame_skip"] == 3
        env.close()
    scaled = wrappers.NormalizeObservation(make())
    chicane.save_network("net.policy", follower(), scaled, mean=scaled.obs_rms.mean)


def test_a_model_is_not_saved_without_its_wrapper():
    model = PPO("MlpPolicy", rescaled(gym.make(RACE)))
    with pytest.raises(ValueError, match="RescaleAction"):
        save(model, "net.policy")
    with pytest.raises(ValueError, match="spaces"):
        save(model, "net.policy", gym.make(RACE))


def test_a_reloaded_checkpoint_needs_its_scaling(tmp_path):
    envs = VecNormalize(SB3VecEnv(num_envs=8, start="pack"))
    model = PPO("MlpPolicy", envs, n_steps=8, n_epochs=1, seed=1).learn(64)
    save(model, "direct.policy", gym.make(RACE))
    model.save("checkpoint")
    envs.save("scaling")
    again = PPO.load("checkpoint")
    for env in [gym.make(RACE), VecNormalize(SB3VecEnv())]:
        with pytest.raises(ValueError, match="VecNormalize"):
            save(again, "again.policy", env)
    save(again, "again.policy", VecNormalize.load("scaling", SB3VecEnv()))
    direct, reloaded = (tmp_path / f"{name}.policy" for name in ["direct", "again"])
    assert direct.read_bytes() == reloaded.read_bytes()


def test_a_reloaded_off_policy_model_warns_if_it_seems_scaled():
    def reloaded(envs):
        SAC("MlpPolicy", envs, buffer_size=99, seed=1).learn(80).save("checkpoint")
        return SAC.load("checkpoint")

    plain = SB3VecEnv(num_envs=8, start="pack")
    save(reloaded(plain), "net.policy", plain)
    with pytest.warns(UserWarning, match="VecNormalize"):
        save(reloaded(VecNormalize(plain)), "net.policy", plain)


def test_sac_with_state_dependent_noise_is_saved():
    network = {"net_arch": [8], "clip_mean": 0.1}
    env = gym.make(RACE, noise=False, fuel=150, frame_skip=50, off_road_limit_ft=None)
    model = SAC(
        "MlpPolicy", env, use_sde=True, buffer_size=8, policy_kwargs=network, seed=1
    )
    save(model, "sde.policy")
    observation, _ = env.reset(seed=1)
    action = model.predict(observation, deterministic=True)[0]
    assert np.abs(action).max() == pytest.approx(np.tanh(0.1), abs=1e-6)
    labelled = gym.make(RACE, expert="sde.policy").reset(seed=1)[1]["expert_action"]
    np.testing.assert_allclose(labelled, action, atol=5e-3)


@pytest.mark.parametrize("make", [gym.make, lambda *a, **k: gym.make_vec(*a, 2, **k)])
def test_episodes_follow_np_random(make):
    first, second = (make(RACE, start="pack") for _ in range(2))
    assert same(first.reset(), second.reset(seed=first.np_random_seed))
    assert same(first.reset(), second.reset())
    first.reset()
    first.np_random, second.np_random = (np.random.default_rng(3) for _ in range(2))
    assert same(first.reset(), second.reset())


def test_vector_settings_are_gymnasiums():
    envs = gym.make_vec("chicane/Pendulum-v0", 2, max_episode_steps=-1)
    envs.reset(seed=1)
    assert not any(envs.step(np.zeros((2, 1)))[3].any() for _ in range(501))
    envs = gym.make_vec(RACE, 2)
    envs.reset(seed=1)
    _, info = envs.reset(options={"reset_mask": np.array([False, True])})
    assert info["_place"].tolist() == [False, True]


def test_sb3_gives_each_environment_its_options():
    envs = SB3VecEnv(num_envs=2, observation="state")
    envs.set_options([{"start": {"distance_ft": 90, "speed_fps": v}} for v in (50, 70)])
    assert envs.reset()[:, 3] == pytest.approx([50, 70])
    envs.set_options({"replay": "one.replay"})
    with pytest.raises(ValueError, match="one replay"):
        envs.reset()


def test_a_step_with_no_agents_is_empty():
    env = chicane.parallel_env(cars=1, max_episode_steps=1)
    env.reset()
    env.step({"car_0": [0, 0]})
    assert env.step({}) == ({}, {}, {}, {}, {})


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_each_car_has_its_statistics(mode):
    settings = {"cars": 2, "frame_skip": 5}
    actions = np.array([[0.5, 1], [0, 1]])
    races = chicane.RecordRaceStatistics(
        chicane.vector_parallel_env(3, autoreset_mode=mode, **settings)
    )
    races.reset(seed=1)
    recorded = []
    while len(recorded) < 4:
        info = races.step([actions] * 3)[4]
        for car in np.flatnonzero(info.get("_episode", [[]])[0]):
            recorded.append([info["episode"][key][0, car] for key in "rl"])
    race, expected = chicane.parallel_env(**settings), []
    for seed in [1, None]:
        race.reset(seed=seed)
        totals = {agent: np.zeros(2) for agent in race.agents}
        while race.agents:
            _, rewards, ended, *_ = race.step(dict(zip(race.possible_agents, actions)))
            for agent, reward in rewards.items():
                totals[agent] += reward, 1
                expected += [totals[agent]] * ended[agent]
    np.testing.assert_allclose(recorded, expected)


def test_a_name_is_no_policy():
    with pytest.raises(TypeError, match="takes a function"):
        chicane.Policy("champion")

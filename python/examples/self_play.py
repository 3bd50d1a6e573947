"""Trains by PPO in duels against a pool of its own past networks, which run in Rust."""

import tempfile
from pathlib import Path

from common import arguments, test_tracks, training_tracks
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import chicane
import chicane.sb3

VERSIONS = 5

chosen = arguments(__doc__, steps=3_500_000, tracks=60)
pool = chicane.Pool({"novice": 1})
envs = chicane.sb3.SB3VecEnv(
    num_envs=256,
    track=training_tracks(chosen.tracks),
    rivals=pool,
    neighbours=1,
    pits="crew",
    laps=1,
    frame_skip=4,
    off_road_limit_ft=0,
    max_episode_steps=400,
)
model = PPO(
    "MlpPolicy",
    VecNormalize(envs, gamma=0.97),
    n_steps=32,
    batch_size=2048,
    n_epochs=4,
    gamma=0.97,
    gae_lambda=0.9,
    learning_rate=1e-3,
    policy_kwargs={"log_std_init": -0.7},
    seed=chosen.seed,
    device="cpu",
)
with tempfile.TemporaryDirectory() as folder:
    for version in range(1, VERSIONS + 1):
        model.learn(chosen.steps // VERSIONS, reset_num_timesteps=False)
        past = Path(folder, f"version-{version}.policy")
        for path in (past, chosen.output):
            chicane.sb3.save(model, path)
        # Later versions are met more often.
        pool.update({past: version, "novice": 0})
        print(f"version {version}: {model.num_timesteps:,} steps", flush=True)

    first, wins = Path(folder, "version-1.policy"), []
    for track in test_tracks(chosen.test_tracks):
        for slot, grid in enumerate([[chosen.output, first], [first, chosen.output]]):
            result = chicane.race(track, grid, laps=2, grid="entry", seed=1)
            wins.append(result["cars"][0]["entry"] == slot)
print(f"it beats its first version in {sum(wins)} of {len(wins)} duels")

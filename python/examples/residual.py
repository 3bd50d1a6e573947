"""Learns by PPO what to add to `k1999`'s acceleration.

The residual starts at nothing, and is saved whenever it is the quickest yet on some tracks that are
kept out of both the training and the test.
"""

import tempfile
from pathlib import Path

import torch
from common import arguments, test_tracks, time_trial, training_tracks
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import chicane.sb3

ROUNDS = 8

chosen = arguments(__doc__, steps=2_400_000, tracks=36)
envs = chicane.sb3.SB3VecEnv(
    num_envs=256,
    track=training_tracks(chosen.tracks),
    action="residual",
    base="k1999",
    observation="line",
    frame_skip=4,
    laps=2,
    off_road_limit_ft=None,
)
model = PPO(
    "MlpPolicy",
    VecNormalize(envs, norm_obs=False, gamma=0.97),
    n_steps=32,
    batch_size=2048,
    n_epochs=4,
    gamma=0.97,
    gae_lambda=0.9,
    learning_rate=5e-4,
    policy_kwargs={"log_std_init": -2.0},
    seed=chosen.seed,
    device="cpu",
)
torch.nn.init.zeros_(model.policy.action_net.weight)

validation, best = training_tracks(chosen.tracks // 4 + 1, chosen.tracks), 0.0
with tempfile.TemporaryDirectory() as folder:
    candidate = Path(folder, "candidate.policy")
    for lesson in range(ROUNDS + 1):
        if lesson:
            model.learn(chosen.steps // ROUNDS, reset_num_timesteps=False)
        chicane.sb3.save(model, candidate)
        share, clean = time_trial(candidate, validation, noise=True, seed=1, laps=2)
        print(
            f"{model.num_timesteps:,} steps: {share:.4f} of k1999, {clean} clean",
            flush=True,
        )
        if share > best:
            best = share
            chicane.sb3.save(model, chosen.output)

tracks = test_tracks(chosen.test_tracks)
share, clean = time_trial(chosen.output, tracks, noise=True, seed=1)
print(
    f"a gain of {share - 1:.2%} on k1999, with no damage on {clean} of {len(tracks)} tracks"
)

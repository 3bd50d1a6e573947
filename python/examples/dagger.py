"""Imitates the champion by DAgger (Ross, Gordon and Bagnell 2011), seeing no planned line.

The network drives, the champion labels where it has gone, and the network learns from all the labels.
"""

from itertools import pairwise
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from common import arguments, test_tracks, time_trial, training_tracks

import chicane

ENVS, ROUNDS, BATCH, WIDTH = 256, 20, 512, 128
# How often each step is learned from, on average.
EPOCHS = 20


def mirrored(observations: np.ndarray) -> np.ndarray:
    """What the cars would see with left and right exchanged: twice the tracks, for nothing."""
    order, signs = np.arange(47), np.ones(47, np.float32)
    left = np.array([*range(1, 36, 3), 41, 43])
    order[left], order[left + 1] = left + 1, left
    signs[[*range(0, 36, 3), 45]] = -1
    return observations[:, order] * signs


chosen = arguments(__doc__, steps=900_000, tracks=120)
envs = gym.make_vec(
    "chicane/Race-v0",
    ENVS,
    track=training_tracks(chosen.tracks),
    expert=Path(__file__).with_name("teacher.toml"),
    fuel=(10, 150),
    start="pack",
    max_episode_steps=400,
    frame_skip=2,
    off_road_limit_ft=0,
    autoreset_mode="SameStep",
)
observations, info = envs.reset(seed=chosen.seed, options={"start": "grid"})
sizes = [observations.shape[1], WIDTH, WIDTH, WIDTH, 2]
linears = [torch.nn.Linear(*pair) for pair in pairwise(sizes)]
hidden = (part for linear in linears[:-1] for part in (linear, torch.nn.SiLU()))
network = torch.nn.Sequential(*hidden, linears[-1])

steps = max(chosen.steps // (ROUNDS * ENVS), 1)
updates = steps * ENVS * EPOCHS // BATCH
optimizer = torch.optim.Adam(network.parameters(), fused=True)
schedule = torch.optim.lr_scheduler.OneCycleLR(
    optimizer, 4e-3, total_steps=ROUNDS * updates, pct_start=0.05
)
seen, labels = [], []
for lesson in range(ROUNDS):
    for _step in range(steps):
        label = info["expert_action"]
        seen += [observations, mirrored(observations)]
        labels += [label, label * np.array([-1, 1], np.float32)]
        with torch.no_grad():
            own = network(torch.from_numpy(observations)).numpy()
        observations, *_, info = envs.step(own if lesson else label)
    inputs, targets = (
        torch.from_numpy(np.concatenate(rows)) for rows in (seen, labels)
    )
    for picked in torch.randint(len(inputs), (updates, BATCH)):
        loss = torch.nn.functional.smooth_l1_loss(
            network(inputs[picked]), targets[picked], beta=0.3
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    layers: list = [
        (each.weight.detach(), each.bias.detach(), "silu") for each in linears
    ]
    layers[-1] = (*layers[-1][:2], "linear")
    chicane.save_network(chosen.output, layers, envs)
    print(f"{len(inputs) // 2:,} steps: loss {loss.item():.4f}", flush=True)

tracks = test_tracks(chosen.test_tracks)
share, clean = time_trial(chosen.output, tracks)
print(
    f"{share:.3f} of k1999's speed, with no damage on {clean} of {len(tracks)} tracks"
)

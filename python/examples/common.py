"""What the training examples share: their arguments, their tracks, and a time trial."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import torch

import chicane


def arguments(description: str | None, steps: int, tracks: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("output", type=Path, help="the trained file to write")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--tracks", type=int, default=tracks, help="to train on")
    parser.add_argument(
        "--test-tracks", type=int, help="by default, all of the suite's"
    )
    parser.add_argument("--seed", type=int, default=1)
    chosen = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(chosen.seed)
    return chosen


def training_tracks(count: int, first_seed: int = 0) -> list[chicane.Track]:
    kinds = ["random", "flowing", "narrow"]
    seeds = range(first_seed, first_seed + count)
    return [chicane.Track.generate(seed, kinds[seed % len(kinds)]) for seed in seeds]


def test_tracks(count: int | None) -> list[chicane.Track]:
    """The tracks of `chicane score`, which no example trains on."""
    return chicane.suite_tracks()[:count]


def time_trial(
    driver: Path, tracks: list[chicane.Track], **settings: Any
) -> tuple[float, int]:
    """The driver's mean speed as a share of `k1999`'s, and the tracks on which it has no damage."""
    runs = chicane.bench(tracks, [driver, "k1999"], threads=1, **settings)["results"]
    own = [run for run in runs if run["driver"] != "k1999"]
    reference = [run for run in runs if run["driver"] == "k1999"]
    shares = [(a["best_mph"] or 0) / b["best_mph"] for a, b in zip(own, reference)]
    return float(np.mean(shares)), sum(run["damage"] == 0 for run in own)

"""Racing environments for reinforcement learning, and a harness to race what was trained.

Importing the package registers `chicane/Race-v0`, `Pendulum-v0`, `CartPole-v0`, `Acrobot-v0` and
`Swimmer-v0` with Gymnasium.
"""

import gymnasium

from ._core import Outcome, Snapshot
from ._native import VERSION as __version__
from ._native import (
    Acceleration,
    Answer,
    Car,
    CarState,
    Controls,
    Line,
    Neighbour,
    PitOrder,
    Session,
    Track,
    built_in_tracks,
    suite_tracks,
)
from .driver import Driver, built_in
from .envs import Env, VectorEnv
from .meeting import bench, compare, league, race, score, season, tune
from .parallel import (
    ParallelEnv,
    RecordRaceStatistics,
    VectorParallelEnv,
    parallel_env,
    vector_parallel_env,
)
from .policy import Policy, save_network, serve
from .pool import Pool
from .replay import Replay

__all__ = [
    "Acceleration",
    "Answer",
    "Car",
    "CarState",
    "Controls",
    "Driver",
    "Env",
    "Line",
    "Neighbour",
    "Outcome",
    "ParallelEnv",
    "PitOrder",
    "Policy",
    "Pool",
    "RecordRaceStatistics",
    "Replay",
    "Session",
    "Snapshot",
    "Track",
    "VectorEnv",
    "VectorParallelEnv",
    "__version__",
    "bench",
    "built_in",
    "built_in_tracks",
    "compare",
    "league",
    "parallel_env",
    "race",
    "save_network",
    "score",
    "season",
    "serve",
    "suite_tracks",
    "tune",
    "vector_parallel_env",
]

# A mechanism's episode is as long as its test. A race ends by its own rules.
for _name, _steps in [
    ("Race", None),
    ("Pendulum", 500),
    ("CartPole", 500),
    ("Acrobot", 1500),
    ("Swimmer", 2500),
]:
    gymnasium.register(
        f"chicane/{_name}-v0",
        entry_point="chicane.envs:Env",
        vector_entry_point="chicane.envs:VectorEnv",
        max_episode_steps=_steps,
        kwargs={"task": _name.lower()},
    )

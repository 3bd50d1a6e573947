"""The native batch and the spaces, which every kind of environment wraps."""

import dataclasses
import enum
import json
import uuid
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray

from . import _arguments
from ._native import Batch, BatchSnapshot
from .pool import Pool

RENDER_MODES = ["rgb_array"]
TICK_S = 0.0549
MECHANISM_STEP_S = 0.02
GENERATORS = ("random", "narrow", "flowing")


class Outcome(enum.IntEnum):
    """How an agent's episode stands: `Outcome(info["outcome"])`."""

    RACING = 0
    FINISHED = 1
    OFF_ROAD = 2
    WRECKED = 3
    OUT_OF_FUEL = 4
    STALLED = 5
    UNFINISHED = 6


@dataclasses.dataclass(frozen=True)
class Snapshot:
    """An environment at one step, which its `restore` can go back to any number of times."""

    _owner: uuid.UUID
    _batch: BatchSnapshot
    _agents: tuple[str, ...]

    def __deepcopy__(self, _: object) -> "Snapshot":
        return self

    def __reduce__(self) -> Any:
        raise TypeError(
            "a snapshot stays in its process: pickle the environment instead"
        )


class Core:
    """A native batch, with the spaces of one of its agents."""

    def __init__(
        self,
        task: str,
        count: int,
        axes: list[int],
        render_mode: str | None,
        settings: dict[str, Any],
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(
                f"render_mode must be None or 'rgb_array', not {render_mode!r}"
            )
        if settings.get("max_episode_steps") == -1:
            settings["max_episode_steps"] = None
        self.tracks: list[Any] = []
        self.pool: Pool | None = None
        if task == "race":
            self._take_tracks_and_drivers(settings)
        arguments = (
            task,
            self.tracks,
            axes,
            _arguments.texts(settings),
            render_mode is not None,
        )
        self.batch = Batch(count, arguments)
        self._follow_pool()
        # Copies keep this, and so can restore each other's snapshots.
        self._identity = uuid.uuid4()
        self._generator: np.random.Generator | None = None
        self.interface: dict[str, Any] | None = json.loads(self.batch.interface)
        self.info_names = self.batch.info_names
        self._lists: list[tuple[str, slice, Any]] = []
        start = len(self.info_names)
        for name, length in self.batch.info_lists:
            dtype = np.int64 if name == "rivals" else self.action_space().dtype
            self._lists.append((name, slice(start, start + length), dtype))
            start += length
        self.list_names = [name for name, *_ in self._lists]
        step_s = (
            TICK_S * self.interface["frame_skip"]
            if self.interface
            else MECHANISM_STEP_S
        )
        self.metadata: dict[str, Any] = {
            "render_modes": RENDER_MODES,
            "render_fps": 1 / step_s,
        }

    def _take_tracks_and_drivers(self, settings: dict[str, Any]) -> None:
        for track in _arguments.listed(settings.pop("track", "kidney")):
            is_generated = isinstance(track, str) and track in GENERATORS
            self.tracks += [track] if is_generated else _arguments.tracks(track)
        rivals = settings.get("rivals")
        if "pool" in settings:
            raise TypeError("a pool is given as rivals=chicane.Pool(...)")
        if isinstance(rivals, Pool):
            self.pool = rivals
            settings.update(rivals._settings())
        elif isinstance(rivals, Mapping):
            raise TypeError(
                f"rivals with weights are a pool: chicane.Pool({rivals}, cars=1)"
            )
        else:
            names = [] if rivals is None else _arguments.listed(rivals)
            settings["rivals"] = list(map(_arguments.driver_name, names))
        for role in ("expert", "base"):
            if settings.get(role) is not None:
                settings[role] = _arguments.driver_name(settings[role], role)

    def _follow_pool(self) -> None:
        if self.pool is not None:
            self.pool._batches.add(self.batch)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._follow_pool()

    def observation_space(self) -> Space[Any]:
        return _symmetric(self.batch.observation_limits)

    def state_space(self) -> Space[Any]:
        return _symmetric(self.batch.state_limits)

    def action_space(self) -> Space[Any]:
        size = self.batch.action_size
        if self.interface and self.interface["action"] == "raw":
            low, high = np.full(size, -1.0), np.ones(size)
            low[1], high[1] = 0, 300
            return Box(low, high, dtype=np.float64)
        return Box(-1.0, 1.0, (size,), np.float32)

    def follow_generator(self, env: Any, seed: Any) -> Any:
        """The seed of a reset. Without one, an `np_random` that is new to the batch gives it."""
        generator = env.np_random
        if seed is None and generator is not self._generator:
            is_known = env.np_random_seed >= 0
            seed = env.np_random_seed if is_known else int(generator.integers(2**48))
        self._generator = generator
        return seed

    def columns(self, info: NDArray[np.float64]) -> dict[str, Any]:
        by_name = info.T if info.ndim == 2 else info.transpose(2, 0, 1)
        return self._add_lists(dict(zip(self.info_names, by_name)), info)

    def row(self, info: NDArray[np.float64]) -> dict[str, Any]:
        return self._add_lists(dict(zip(self.info_names, info.tolist())), info)

    def _add_lists(
        self, named: dict[str, Any], info: NDArray[np.float64]
    ) -> dict[str, Any]:
        for name, place, dtype in self._lists:
            named[name] = info[..., place].astype(dtype)
        return named

    def typed(self, info: dict[str, Any]) -> dict[str, Any]:
        """Gives the lists of a lone agent's `info` their own types."""
        for name, _, dtype in self._lists:
            info[name] = info[name].astype(dtype)
        return info

    def snapshot(self, agents: tuple[str, ...] = ()) -> Snapshot:
        return Snapshot(self._identity, self.batch.snapshot(), agents)

    def restore(self, snapshot: Snapshot) -> tuple[Any, Any]:
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"restore takes what snapshot() gave, not {snapshot!r}")
        if snapshot._owner != self._identity:
            raise ValueError("the snapshot is of another environment")
        observations, *_, info = self.batch.restore(snapshot._batch)
        return observations, info


class Races:
    """What every kind of environment tells of the races that it draws."""

    core: Core

    @property
    def tracks(self) -> tuple[Any, ...]:
        """Each `Track`, or name of a generator. `info["track"]` is an index into this."""
        return tuple(self.core.tracks)

    @property
    def pool(self) -> Pool | None:
        """The pool of rivals. A copy of an environment has its own."""
        return self.core.pool


def _symmetric(limits: list[float]) -> Space[Any]:
    high = np.array(limits, np.float32)
    return Box(-high, high, dtype=np.float32)


def one_agent(settings: dict[str, Any]) -> dict[str, Any]:
    if "cars" in settings:
        raise TypeError("cars is a setting of chicane.parallel_env; here, add rivals")
    return settings

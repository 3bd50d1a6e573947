"""Gymnasium's environments. `docs/train/python.md` lists their settings."""

import operator
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _arguments
from ._core import RENDER_MODES, Core, Races, Snapshot, one_agent

Observations = NDArray[np.float32]
Info = dict[str, Any]


class Env(Races, gymnasium.Env[Observations, ArrayLike]):
    """One agent in one environment: what `gymnasium.make` gives."""

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self, task: str = "race", render_mode: str | None = None, **settings: Any
    ) -> None:
        self.core = Core(task, 1, [], render_mode, one_agent(settings))
        self.render_mode = render_mode
        self.metadata = dict(self.core.metadata)
        self.observation_space = self.core.observation_space()
        self.action_space = self.core.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Info]:
        """Starts an episode. A race takes the options `start` and `replay`."""
        super().reset(seed=seed)
        seeds = _arguments.seeds(self.core.follow_generator(self, seed), 1)
        text = _arguments.to_json(options or {})
        observation, *_, info = self.core.batch.reset(seeds, None, text)
        return observation, self.core.typed(info)

    def step(self, action: ArrayLike) -> tuple[Observations, float, bool, bool, Info]:
        result = self.core.batch.step(action)
        if self.core.list_names:
            self.core.typed(result[4])
        return result

    def snapshot(self) -> Snapshot:
        """The episode as it stands, with its rivals and the seeds of later episodes."""
        return self.core.snapshot()

    def restore(self, snapshot: Snapshot) -> tuple[Observations, Info]:
        """Goes back to a snapshot, and gives the observation and the info there."""
        observation, info = self.core.restore(snapshot)
        return observation, self.core.typed(info)

    def render(self) -> Any:
        return self.core.batch.render(0) if self.render_mode else None

    def close(self) -> None:
        self.core.batch.close()


class VectorEnv(Races, gymnasium.vector.VectorEnv[Observations, ArrayLike, Any]):
    """Many environments, stepped in Rust: what `gymnasium.make_vec` gives."""

    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        task: str = "race",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        self.num_envs, self.render_mode = operator.index(num_envs), render_mode
        self.core = self._make_core(task, settings)
        self._autoreset = AutoresetMode(autoreset_mode)
        self.metadata = {**self.core.metadata, "autoreset_mode": self._autoreset}
        self.single_observation_space = self._per_env(self.core.observation_space())
        self.single_action_space = self._per_env(self.core.action_space())
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        names = self.core.info_names + self.core.list_names
        self._masks = [f"_{name}" for name in names]

    def _make_core(self, task: str, settings: dict[str, Any]) -> Core:
        axes = [max(self.num_envs, 0)]
        return Core(task, self.num_envs, axes, self.render_mode, one_agent(settings))

    def _per_env(self, space: gymnasium.Space[Any]) -> gymnasium.Space[Any]:
        return space

    def _has_ended(
        self, terminated: Any, truncated: Any, info: Info
    ) -> NDArray[np.bool_]:
        return np.asarray(terminated | truncated)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, Info]:
        """Starts episodes, in all environments or in those that the option `reset_mask` picks."""
        options = dict(options or {})
        mask = options.pop("reset_mask", None)
        picked = None if mask is None else np.array(mask, bool)
        return self._reset(seed, picked, options)

    def _reset(
        self, seed: Any, picked: NDArray[np.bool_] | None, options: Any
    ) -> tuple[Observations, Info]:
        """The `options` are for every environment, or are a list with some for each."""
        seeds = _arguments.seeds(seed, self.num_envs)
        first = seed if isinstance(seed, int) else next(iter(seeds), None)
        super().reset(seed=first)
        is_unseeded = all(one is None for one in seeds)
        drawn = self.core.follow_generator(self, None if is_unseeded else seed)
        if is_unseeded and drawn is not None:
            seeds = _arguments.seeds(drawn, self.num_envs)
        observations, *_, info = self.core.batch.reset(
            seeds,
            None if picked is None else picked.tolist(),
            _arguments.to_json(options),
        )
        return observations, self._info(info, picked)

    def snapshot(self) -> Snapshot:
        """Every episode as it stands, with its rivals and the seeds of later episodes."""
        return self.core.snapshot()

    def restore(self, snapshot: Snapshot) -> tuple[Observations, Info]:
        """Goes back to a snapshot, and gives the observations and the info there."""
        observations, info = self.core.restore(snapshot)
        return observations, self._info(info)

    def step(self, actions: ArrayLike) -> tuple[Observations, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, rows = self.core.batch.step(
            actions, self._autoreset is AutoresetMode.NEXT_STEP
        )
        info = self._info(rows)
        if self._autoreset is AutoresetMode.SAME_STEP:
            ended = self._has_ended(terminated, truncated, info)
            if ended.any():
                final = np.full(self.num_envs, None, object)
                for index in np.flatnonzero(ended):
                    final[index] = observations[index]
                final_info = {**info, **dict.fromkeys(self._masks, ended)}
                observations, *_, new = self.core.batch.reset(
                    [None] * self.num_envs, ended.tolist()
                )
                kept = rows.copy()
                kept[ended] = new[ended]
                info = self._info(kept)
                info.update(
                    final_obs=final,
                    _final_obs=ended,
                    final_info=final_info,
                    _final_info=ended,
                )
        return observations, rewards, terminated, truncated, info

    def _info(
        self, rows: NDArray[np.float64], mask: NDArray[np.bool_] | None = None
    ) -> Info:
        mask = np.ones(self.num_envs, bool) if mask is None else mask
        return self.core.columns(rows) | dict.fromkeys(self._masks, mask)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return tuple(self.core.batch.render(index) for index in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium also closes an environment whose constructor has raised.
        if hasattr(self, "core"):
            self.core.batch.close()

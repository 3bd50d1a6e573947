"""Gymnasium's environments. `docs/python.md` lists their settings."""

import operator
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _arguments
from ._core import RENDER_MODES, Core, one_agent

Observations = NDArray[np.float32]
Info = dict[str, Any]


class Env(gymnasium.Env[Observations, ArrayLike]):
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
        seeds, text = _arguments.seeds(seed, 1), _arguments.to_json(options or {})
        observation, *_, info = self.core.batch.reset(seeds, None, text)
        return observation, info

    def step(self, action: ArrayLike) -> tuple[Observations, float, bool, bool, Info]:
        return self.core.batch.step(action)

    def render(self) -> Any:
        return self.core.batch.render(0) if self.render_mode else None

    def close(self) -> None:
        self.core.batch.close()


class VectorEnv(gymnasium.vector.VectorEnv[Observations, ArrayLike, Any]):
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
        self._masks = [f"_{name}" for name in self.core.info_names]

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
        seeds = _arguments.seeds(seed, self.num_envs)
        super().reset(seed=seeds[0] if seeds else None)
        options = dict(options or {})
        mask = options.pop("reset_mask", None)
        picked = None if mask is None else np.asarray(mask, bool).tolist()
        observations, *_, info = self.core.batch.reset(
            seeds, picked, _arguments.to_json(options)
        )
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

    def _info(self, rows: NDArray[np.float64]) -> Info:
        everywhere = np.ones(self.num_envs, bool)
        return self.core.columns(rows) | dict.fromkeys(self._masks, everywhere)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return tuple(self.core.batch.render(index) for index in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium also closes an environment whose constructor has raised.
        if hasattr(self, "core"):
            self.core.batch.close()

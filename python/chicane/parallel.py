"""Several agents in one race."""

import operator
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
import pettingzoo
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _arguments
from ._core import RENDER_MODES, Core
from .envs import Info, Observations, VectorEnv

_OPTIONS = ("start", "replay")


class ParallelEnv(pettingzoo.ParallelEnv):
    """PettingZoo's parallel environment. The agents are `car_0`, `car_1` and so on."""

    metadata = {"name": "chicane_race_v0", "render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self, cars: int = 6, render_mode: str | None = None, **settings: Any
    ) -> None:
        axes = [max(operator.index(cars), 0)]
        self.core = Core("race", 1, axes, render_mode, {**settings, "cars": cars})
        self.render_mode = render_mode
        self.metadata = {**self.metadata, **self.core.metadata}
        self.possible_agents = [f"car_{index}" for index in range(cars)]
        self.agents: list[str] = []
        self._rows = {agent: row for row, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {
            agent: self.core.observation_space() for agent in self._rows
        }
        self.action_spaces = {agent: self.core.action_space() for agent in self._rows}

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observations], dict[str, Info]]:
        # PettingZoo asks that unknown options be ignored.
        known = {
            name: value for name, value in (options or {}).items() if name in _OPTIONS
        }
        seeds = _arguments.seeds(seed, 1)
        observations, *_, info = self.core.batch.reset(
            seeds, None, _arguments.to_json(known)
        )
        self.agents = list(self.possible_agents)
        return self._by_agent(observations), self._by_agent(
            list(map(self.core.row, info))
        )

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[
        dict[str, Observations],
        dict[str, float],
        dict[str, bool],
        dict[str, bool],
        dict[str, Info],
    ]:
        if unknown := actions.keys() - self._rows.keys():
            raise ValueError(f"there is no agent called {unknown.pop()!r}")
        rows = np.zeros((len(self._rows), 2))
        for agent in self.agents:
            if agent not in actions:
                raise ValueError(f"there is no action for {agent}")
            if (shape := np.shape(actions[agent])) != (2,):
                raise ValueError(
                    f"the action of {agent} must have shape (2,), not {shape}"
                )
            rows[self._rows[agent]] = actions[agent]
        observations, rewards, terminated, truncated, info = self.core.batch.step(rows)
        result = (
            self._by_agent(observations),
            self._by_agent(rewards.tolist()),
            self._by_agent(terminated.tolist()),
            self._by_agent(truncated.tolist()),
            self._by_agent(list(map(self.core.row, info))),
        )
        self.agents = [
            agent for agent in self.agents if not (result[2][agent] or result[3][agent])
        ]
        return result

    def _by_agent(self, rows: Any) -> dict[str, Any]:
        return {agent: rows[self._rows[agent]] for agent in self.agents}

    def render(self) -> NDArray[np.uint8] | None:
        return self.core.batch.render(0) if self.render_mode else None

    def close(self) -> None:
        self.core.batch.close()


class VectorParallelEnv(VectorEnv):
    """Many races of several agents. Each array has the axes (race, car, ...).

    A race ends when its last agent does. `info["racing"]` is 0 for a car that is already out.
    """

    def __init__(self, num_envs: int = 1, cars: int = 6, **settings: Any) -> None:
        self.cars = operator.index(cars)
        super().__init__(num_envs, "race", **settings)

    def _make_core(self, task: str, settings: dict[str, Any]) -> Core:
        axes = [max(self.num_envs, 0), max(self.cars, 0)]
        return Core(
            task, self.num_envs, axes, self.render_mode, {**settings, "cars": self.cars}
        )

    def _per_env(self, space: gymnasium.Space[Any]) -> gymnasium.Space[Any]:
        return batch_space(space, self.cars)

    def _has_ended(
        self, terminated: Any, truncated: Any, info: Info
    ) -> NDArray[np.bool_]:
        return np.asarray((truncated | (info["racing"] == 0)).all(axis=1))


parallel_env = ParallelEnv
vector_parallel_env = VectorParallelEnv

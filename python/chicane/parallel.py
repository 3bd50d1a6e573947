"""Several agents in one race."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any

import gymnasium
import numpy as np
import pettingzoo
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _arguments
from ._core import RENDER_MODES, Core, Races, Snapshot
from .envs import Info, Observations, VectorEnv

_OPTIONS = ("start", "replay")


class ParallelEnv(Races, pettingzoo.ParallelEnv):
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
        self._has_begun = False
        self.state_space = self.core.state_space()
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
        return self._begin(self.possible_agents, observations, info)

    def snapshot(self) -> Snapshot:
        """The race as it stands, with its rivals and the seeds of later episodes."""
        return self.core.snapshot(tuple(self.agents))

    def restore(
        self, snapshot: Snapshot
    ) -> tuple[dict[str, Observations], dict[str, Info]]:
        """Goes back to a snapshot, and gives the observations and the infos there."""
        observations, info = self.core.restore(snapshot)
        return self._begin(snapshot._agents, observations, info)

    def _begin(
        self, agents: Iterable[str], observations: Any, info: Any
    ) -> tuple[dict[str, Observations], dict[str, Info]]:
        self.agents, self._has_begun = list(agents), True
        infos = list(map(self.core.row, info))
        return self._by_agent(observations), self._by_agent(infos)

    def state(self) -> Observations:
        """The raw state of every car, one after another: the agents, and then the rivals."""
        return self.core.batch.state()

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
        if self._has_begun and not self.agents:
            return {}, {}, {}, {}, {}
        size = self.core.batch.action_size
        rows = np.zeros((len(self._rows), size))
        for agent in self.agents:
            if agent not in actions:
                raise ValueError(f"there is no action for {agent}")
            if (shape := np.shape(actions[agent])) != (size,):
                raise ValueError(
                    f"the action of {agent} must have shape ({size},), not {shape}"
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
        self.single_state_space = self.core.state_space()

    def state(self) -> Observations:
        """A row for each race, with the raw state of every car: the agents, and then the rivals."""
        return self.core.batch.state().reshape(self.num_envs, -1)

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


class RecordRaceStatistics(gymnasium.vector.VectorWrapper):
    """Gymnasium's `RecordEpisodeStatistics` for a `vector_parallel_env`, which has a reward for
    each car where that wrapper needs one for each environment.

    When agents' episodes end, `info["episode"]` has their returns `r` and their lengths `l`, and
    `info["_episode"]` says whose they are. All three have the axes (race, car).
    """

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        fresh = info["_racing"]
        if fresh.all():
            shape = info["racing"].shape
            self._returns, self._lengths = np.zeros(shape), np.zeros(shape, int)
            self._is_active = np.ones(shape, bool)
        self._restart(fresh)
        return observations, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        # With next-step autoreset, a race that had no agent left has only been reset.
        fresh = ~self._is_active.any(axis=1)
        self._returns += rewards
        self._lengths += self._is_active
        ended = terminated | truncated
        if ended.any():
            episode = {"r": self._returns * ended, "l": self._lengths * ended}
            info = {**info, "episode": episode, "_episode": ended}
        self._is_active &= ~ended
        if self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
            fresh = ~self._is_active.any(axis=1)
        self._restart(fresh)
        return observations, rewards, terminated, truncated, info

    def _restart(self, races: Any) -> None:
        self._returns[races], self._lengths[races], self._is_active[races] = 0, 0, True


parallel_env = ParallelEnv
vector_parallel_env = VectorParallelEnv

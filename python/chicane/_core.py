"""The native batch and the spaces, which every kind of environment wraps."""

import json
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray

from . import _arguments
from ._native import Batch

RENDER_MODES = ["rgb_array"]
TICK_S = 0.0549
MECHANISM_STEP_S = 0.02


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
        tracks = None
        if task == "race":
            track = settings.pop("track", "kidney")
            is_new = isinstance(track, str) and track == "random"
            tracks = None if is_new else _arguments.tracks(track)
            rivals = settings.get("rivals")
            settings["rivals"] = [] if rivals is None else _arguments.listed(rivals)
        arguments = (
            task,
            tracks,
            axes,
            _arguments.texts(settings),
            render_mode is not None,
        )
        self.batch = Batch(count, arguments)
        self.interface: dict[str, Any] | None = json.loads(self.batch.interface)
        self.info_names = self.batch.info_names
        step_s = (
            TICK_S * self.interface["frame_skip"]
            if self.interface
            else MECHANISM_STEP_S
        )
        self.metadata: dict[str, Any] = {
            "render_modes": RENDER_MODES,
            "render_fps": 1 / step_s,
        }

    def observation_space(self) -> Space[Any]:
        limit = self.batch.observation_limit
        return Box(-limit, limit, (self.batch.observation_size,), np.float32)

    def action_space(self) -> Space[Any]:
        if self.interface and self.interface["action"] == "raw":
            return Box(np.array([-1.0, 0.0]), np.array([1.0, 300.0]), dtype=np.float64)
        return Box(-1.0, 1.0, (self.batch.action_size,), np.float32)

    def columns(self, info: NDArray[np.float64]) -> dict[str, Any]:
        return {name: info[..., at] for at, name in enumerate(self.info_names)}

    def row(self, info: NDArray[np.float64]) -> dict[str, Any]:
        return dict(zip(self.info_names, info.tolist()))


def one_agent(settings: dict[str, Any]) -> dict[str, Any]:
    if "cars" in settings:
        raise TypeError("cars is a setting of chicane.parallel_env; here, add rivals")
    return settings

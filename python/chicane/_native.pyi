import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Path: TypeAlias = str | os.PathLike[str]
_Texts: TypeAlias = dict[str, str]
_Callable: TypeAlias = tuple[Callable[[NDArray[np.float32]], ArrayLike], str, _Texts]
_Driver: TypeAlias = str | _Callable
_BatchArgs: TypeAlias = tuple[str, list[Track] | None, list[int], _Texts, bool]

__all__ = [
    "VERSION",
    "Batch",
    "Track",
    "bench",
    "built_in_tracks",
    "compare",
    "main",
    "race",
    "save_network",
    "serve",
]

VERSION: str

@final
class Track:
    """A built-in track, a file, or a name in a folder of `CHICANE_TRACKS`."""

    def __new__(cls, name: _Path) -> Self: ...
    @staticmethod
    def find_all(name: _Path) -> list[Track]:
        """The track that `name` means or, for a folder, every track in the folder."""

    @staticmethod
    def generate(seed: int) -> Track:
        """A random circuit, the same for each seed."""

    @property
    def name(self) -> str: ...
    @property
    def length_ft(self) -> float: ...
    @property
    def width_ft(self) -> float: ...
    def points(self, step_ft: float = 10.0) -> dict[str, NDArray[np.float64]]:
        """`distance_ft` and `curvature_per_ft`; `left_ft`, `centre_ft` and `right_ft` as (x, y)."""

    def line(
        self, driver: str = "k1999", surface: int = 1
    ) -> dict[str, NDArray[np.float64]]:
        """`position_ft`, `distance_ft`, `to_right_ft`, `curvature_per_ft` and `speed_fps`."""

@final
class Batch:
    def __new__(cls, count: int, arguments: _BatchArgs) -> Self: ...
    @property
    def observation_size(self) -> int: ...
    @property
    def observation_limit(self) -> float: ...
    @property
    def action_size(self) -> int: ...
    @property
    def info_names(self) -> list[str]: ...
    @property
    def interface(self) -> str: ...
    def reset(
        self,
        seeds: Sequence[int | None],
        mask: Sequence[bool] | None = None,
        options: str = "{}",
    ) -> tuple[Any, Any, Any, Any, Any]: ...
    def step(
        self, actions: ArrayLike, autoreset: bool = False
    ) -> tuple[Any, Any, Any, Any, Any]: ...
    def render(self, index: int) -> NDArray[np.uint8]: ...
    def close(self) -> None: ...

def built_in_tracks() -> list[str]: ...
def race(track: Track, drivers: list[_Driver] | None, texts: _Texts) -> str: ...
def bench(tracks: list[Track], drivers: list[_Driver] | None, texts: _Texts) -> str: ...
def compare(
    tracks: list[Track],
    drivers: list[_Driver],
    texts: _Texts,
    track_names: list[str] | None,
) -> str: ...
def save_network(path: _Path, network: str, texts: _Texts) -> None: ...
def serve(
    policy: _Callable, lines: Iterable[str], write: Callable[[str], object]
) -> None: ...
def main(arguments: list[str]) -> int: ...

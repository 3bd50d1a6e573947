"""Users' arguments, in the forms that the native module takes."""

import json
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._native import Track
from .driver import BuiltIn

Path: TypeAlias = str | os.PathLike[str]
TrackLike: TypeAlias = Path | Track
Tracks: TypeAlias = TrackLike | Iterable[TrackLike]


def to_json(value: object) -> str:
    def plain(value: Any) -> object:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if hasattr(value, "tolist"):
            return value.tolist()
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, Sequence):
            return list(value)
        raise TypeError(f"{value!r} is not a number, a name, a list or a dict")

    return json.dumps(value, default=plain)


def texts(settings: Mapping[str, object]) -> dict[str, str]:
    return {name: to_json(value) for name, value in settings.items()}


def listed(values: Any) -> list[Any]:
    """Gives `values` as a list. A lone name or object becomes a list of one."""
    is_one = isinstance(values, str | bytes) or callable(values)
    return list(values) if isinstance(values, Iterable) and not is_one else [values]


def driver_name(driver: Any, role: str = "rivals") -> str:
    """A driver in an environment, which other threads and processes must be able to load."""
    if isinstance(driver, BuiltIn):
        return driver.name
    if not isinstance(driver, str | os.PathLike):
        raise TypeError(
            f"{role}: an environment takes a driver's name or path, not {driver!r}. A driver in"
            " Python joins as a FILE.py that calls chicane.serve"
        )
    return os.fspath(driver)


def tracks(names: Tracks) -> list[Track]:
    return [
        track
        for name in listed(names)
        for track in ([name] if isinstance(name, Track) else Track.find_all(name))
    ]


def seeds(seed: int | Sequence[int | None] | None, count: int) -> list[int | None]:
    """As in Gymnasium, a single seed `n` gives the environments `n`, `n + 1` and so on."""
    if seed is None:
        return [None] * count
    each = (
        range(int(seed), int(seed) + count)
        if isinstance(seed, int | np.integer)
        else seed
    )
    if not isinstance(each, Iterable):
        raise TypeError(f"a seed is a whole number, not {seed!r}")
    chosen = [None if one is None else operator.index(one) for one in each]
    if any(one is not None and one < 0 for one in chosen):
        raise ValueError(f"a seed must be 0 or more, not {seed!r}")
    return [one if one is None or one < 2**64 else _shortened(one) for one in chosen]


def _shortened(seed: int) -> int:
    """48 bits of a seed such as `np_random_seed`, which has 128."""
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]) >> 16

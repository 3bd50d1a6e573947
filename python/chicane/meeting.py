"""The commands `race`, `bench` and `compare`. Each gives its `--json` as a dict."""

import json
import os
import secrets
from collections.abc import Iterable
from typing import Any, TypeAlias

from . import _arguments, _native
from ._arguments import TrackLike, Tracks
from ._native import Track, built_in_tracks
from .policy import Act, Policy

Driver: TypeAlias = str | os.PathLike[str] | Policy | Act


def _drivers(drivers: Driver | Iterable[Driver]) -> list[Any]:
    if isinstance(drivers, str | os.PathLike):
        return [os.fspath(drivers)]
    if isinstance(drivers, Iterable) and not callable(drivers):
        return [choice for driver in drivers for choice in _drivers(driver)]
    return [(drivers if isinstance(drivers, Policy) else Policy(drivers))._for_native()]


def _tracks(tracks: Tracks | None) -> list[Track]:
    return _arguments.tracks(built_in_tracks() if tracks is None else tracks)


def _seeded(seed: int | None, settings: dict[str, Any]) -> dict[str, str]:
    chosen = secrets.randbelow(10**9) if seed is None else seed
    return _arguments.texts({**settings, "seed": chosen})


def race(
    track: TrackLike = "parkland",
    drivers: Driver | Iterable[Driver] | None = None,
    *,
    seed: int | None = None,
    **settings: Any,
) -> Any:
    """Runs one race. The settings are `laps` or `miles`, `surface`, `noise`, `fuel`, `grid` and
    `threads`."""
    track = track if isinstance(track, Track) else Track(track)
    choices = None if drivers is None else _drivers(drivers)
    return json.loads(_native.race(track, choices, _seeded(seed, settings)))


def bench(
    tracks: Tracks | None = None,
    drivers: Driver | Iterable[Driver] | None = None,
    **settings: Any,
) -> Any:
    """Times each driver alone on each track. The settings are those of `race`."""
    choices = None if drivers is None else _drivers(drivers)
    return json.loads(
        _native.bench(_tracks(tracks), choices, _arguments.texts(settings))
    )


def compare(
    a: Driver,
    b: Driver,
    tracks: Tracks | None = None,
    rivals: Driver | Iterable[Driver] = (),
    *,
    seed: int | None = None,
    **settings: Any,
) -> Any:
    """Finds out whether `a` is better than `b`. The settings are those of `race`, and `solo`,
    `pairs`, `max_pairs` and `margin`."""
    [first], [second] = _drivers(a), _drivers(b)
    choices = [first, second, *_drivers(rivals)]
    return json.loads(
        _native.compare(_tracks(tracks), choices, _seeded(seed, settings))
    )

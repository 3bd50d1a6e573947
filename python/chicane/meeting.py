"""The commands `race`, `bench` and `compare`. Each gives its `--json` as a dict."""

import json
import os
import secrets
from collections.abc import Iterable
from typing import Any, TypeAlias

from . import _arguments, _native
from ._arguments import TrackLike, Tracks
from ._native import Track, built_in_tracks
from .driver import DriverLike, Recipe, is_driver
from .policy import Act, Policy

Driver: TypeAlias = str | os.PathLike[str] | Policy | Act | DriverLike


def _driver(driver: Any) -> Any:
    if isinstance(driver, str | os.PathLike):
        return os.fspath(driver)
    if is_driver(driver):
        return Recipe(driver)
    return (driver if isinstance(driver, Policy) else Policy(driver))._for_native()


def _drivers(drivers: Driver | Iterable[Driver]) -> list[Any]:
    return [_driver(driver) for driver in _arguments.listed(drivers)]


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
    choices = [_driver(a), _driver(b), *_drivers(rivals)]
    names = [] if tracks is None else _arguments.listed(tracks)
    found = _tracks(None if tracks is None else names)
    paths = [os.fspath(name) for name in names if isinstance(name, str | os.PathLike)]
    typed = paths if len(paths) == len(names) else None
    return json.loads(_native.compare(found, choices, _seeded(seed, settings), typed))

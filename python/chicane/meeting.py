"""The commands that race. Each gives its `--json` as a dict."""

import os
import secrets
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from . import _arguments, _native
from ._arguments import TrackLike, Tracks
from ._native import Track, built_in_tracks
from .driver import DriverLike, Recipe, is_driver
from .notebook import Result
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


def _stored(drivers: Driver | Iterable[Driver]) -> list[Any]:
    """Drivers whose races a folder keeps. An edit to an object would go unnoticed there."""
    choices = _drivers(drivers)
    if not all(isinstance(choice, str) for choice in choices):
        raise TypeError(
            "a folder knows its drivers by their files, so give names or paths: save the driver "
            "as a FILE.py that calls chicane.serve"
        )
    return choices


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
    record: _arguments.Path | None = None,
    **settings: Any,
) -> Result:
    """Runs one race. The settings are `laps` or `miles`, `surface`, `noise`, `fuel`, `grid` and
    `threads`. `record` is a file for the replay, which with `debug=True` also keeps what the drivers
    show of their thinking."""
    track = track if isinstance(track, Track) else Track(track)
    choices = None if drivers is None else _drivers(drivers)
    texts = _seeded(seed, {**settings, "record": record})
    return Result.of(_native.race(track, choices, texts), "cars")


def bench(
    tracks: Tracks | None = None,
    drivers: Driver | Iterable[Driver] | None = None,
    *,
    record: _arguments.Path | None = None,
    **settings: Any,
) -> Result:
    """Times each driver alone on each track. The settings are those of `race`. `record` is a
    folder for the replays, TRACK-DRIVER.replay."""
    choices = None if drivers is None else _drivers(drivers)
    texts = _arguments.texts({**settings, "record": record})
    return Result.of(_native.bench(_tracks(tracks), choices, texts), "results")


def compare(
    a: Driver,
    b: Driver,
    tracks: Tracks | None = None,
    rivals: Driver | Iterable[Driver] = (),
    *,
    seed: int | None = None,
    record: _arguments.Path | None = None,
    **settings: Any,
) -> Result:
    """Finds out whether `a` is better than `b`. The settings are those of `race`, and `solo`,
    `pairs`, `max_pairs` and `margin`. `record` is a folder for the replays of the retirements and
    of the worst losses of `a`."""
    choices = [_driver(a), _driver(b), *_drivers(rivals)]
    names = [] if tracks is None else _arguments.listed(tracks)
    found = _tracks(None if tracks is None else names)
    paths = [os.fspath(name) for name in names if isinstance(name, str | os.PathLike)]
    typed = paths if len(paths) == len(names) else None
    texts = _seeded(seed, {**settings, "record": record})
    return Result.of(_native.compare(found, choices, texts, typed), "tracks")


def score(
    driver: Driver, *, record: _arguments.Path | None = None, threads: int = 0
) -> Result:
    """Runs the standard suite, and gives a `score` out of 100 with its `interval` and `events`.

    An exception in the driver is printed, and costs it that race. `record` is a folder for the
    replays of all the races."""
    texts = _arguments.texts({"record": record, "threads": threads})
    return Result.of(_native.score(_driver(driver), texts), "events")


def tune(
    driver: Driver,
    params: Mapping[str, tuple[float, float]],
    tracks: Tracks | None = None,
    rivals: Driver | Iterable[Driver] = (),
    *,
    out: _arguments.Path | None = None,
    record: _arguments.Path | None = None,
    **settings: Any,
) -> Result:
    """Searches each of the `params` from its low to its high end. The result's `params` are the best
    values if they are surely better, and else the start's.

    The settings are those of `race`, and `solo`, `races`, `pairs` and `max_pairs`. `out` is an entry
    to write, FILE.toml, beside which an interrupted search is kept. `record` is a folder for the
    replays of the closing comparison, as in `compare`."""
    if not (isinstance(driver, str | os.PathLike) or is_driver(driver)):
        raise TypeError("a function has no parameters: tune a chicane.Driver or a file")
    texts = _arguments.texts(
        {**settings, "params": params, "out": out, "record": record}
    )
    document = _native.tune(_tracks(tracks), _driver(driver), _drivers(rivals), texts)
    return Result.of(document, "start", "best", "params", "importance")


def season(
    tracks: Tracks | None = None,
    drivers: Driver | Iterable[Driver] = (),
    *,
    out: _arguments.Path | None = None,
    record: bool = False,
    **settings: Any,
) -> Result:
    """Runs a championship, with a meeting at each track. Races are 200 miles long by default.

    The settings are those of `race`, and `races`, `practice`, `qualify`, `scoring` and `title`.
    The folder `out` keeps the races, a site and, with `record`, the replays; the same call goes on
    from there."""
    found = None if tracks is None else _tracks(tracks)
    texts = _arguments.texts({**settings, "out": out, "record": record})
    choices = _drivers(drivers) if out is None else _stored(drivers)
    return Result.of(_native.season(found, choices, texts), "standings")


def league(
    folder: _arguments.Path,
    tracks: Tracks | None = None,
    drivers: _arguments.Path | Iterable[_arguments.Path] = (),
    *,
    entries: _arguments.Path | Iterable[_arguments.Path] = (),
    record: bool | None = None,
    **settings: Any,
) -> Result:
    """Rates the `drivers` and those in the folders of `entries`, and writes the site to `folder`.
    With no drivers, it gives the league as it stands.

    The settings are those of `race`, and `races`, `field`, `practice` and `title`. `record` keeps
    every heat's replay or none, in place of a few for each entry."""
    names = _stored(drivers)
    found = None if tracks is None else _tracks(tracks)
    texts = _arguments.texts({**settings, "record": record})
    document = _native.league(folder, found, names, _arguments.listed(entries), texts)
    return Result.of(document, "ratings")

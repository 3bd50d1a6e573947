"""A recorded race, for analysis and for notebooks."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _native
from ._native import Track
from .notebook import Page, Result, Rows


class Replay:
    """The file that `record=` or `--record` wrote. A notebook shows its player.

    A car is named by its driver or its entry. A lap is a car, for its best lap, or `"CAR:N"`.
    """

    def __init__(self, path: _arguments.Path) -> None:
        self._replay = _native.Replay(path)

    @property
    def track(self) -> Track:
        """Where the race was held."""
        return self._replay.track

    @property
    def drivers(self) -> list[str]:
        """The drivers' names, by entry."""
        return self._replay.drivers

    @property
    def duration_s(self) -> float:
        """The length of the recording."""
        return self._replay.duration_s

    def telemetry(self, car: str | int | None = None) -> dict[str, NDArray[Any]]:
        """The columns of `--telemetry`, with a value for each tick of `car`, or of every car.

        A debug value is the column `debug_NAME`, which is NaN where the driver did not show it.
        """
        columns = self._replay.telemetry(_name(car))
        entries = columns.get("entry", np.empty(0, int))
        return {"driver": np.array(self.drivers)[entries], **columns}

    def incidents(self) -> Rows:
        """The contacts, trips off the road, passes, pit stops and retirements, in order."""
        return Rows(json.loads(self._replay.incidents()))

    def corners(self, *laps: str | int) -> Result:
        """The `laps`, and the time that each loses to the first in each of the `corners`.

        With no laps named, every car's best lap is compared with the quickest.
        """
        return Result.of(self._replay.corners(list(map(str, laps))), "corners")

    def laps(self, *laps: str | int) -> Page:
        """The charts of the same laps as in `corners`, with any debug values."""
        return Page(self._replay.laps_page(list(map(str, laps))))

    def player(
        self,
        from_s: float | None = None,
        to_s: float | None = None,
        car: str | int | None = None,
    ) -> Page:
        """The page that plays the race, or a part of it, with `car` chosen."""
        return Page(self._replay.page(from_s, to_s, _name(car)))

    def _repr_html_(self) -> str:
        return self.player()._repr_html_()

    def __repr__(self) -> str:
        return f"<Replay of {self.track.name}: {', '.join(self.drivers)}; {self.duration_s:.0f} s>"


def _name(car: str | int | None) -> str | None:
    return None if car is None else str(car)

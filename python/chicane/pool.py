"""Rivals that are drawn afresh for each episode."""

import operator
import os
import weakref
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, TypeAlias

from ._arguments import driver_name
from ._native import Batch

_Name: TypeAlias = str | os.PathLike[str]


class Pool(MutableMapping[_Name, float]):
    """DRIVERs with weights, from which each episode draws a rival for each of `cars` cars.

    Change it as you would a dict: its environments follow from their next episodes. Setting a
    weight also reads that driver's file again.
    """

    def __init__(self, weights: Mapping[Any, float], cars: int = 1) -> None:
        if not isinstance(weights, Mapping):
            raise TypeError(
                f"a pool takes a dict of weights by driver, not {weights!r}"
            )
        self._cars = operator.index(cars)
        self._drivers: list[str] = []
        self._weights: dict[str, float] = {}
        self._batches: weakref.WeakSet[Batch] = weakref.WeakSet()
        self.update(weights)

    @property
    def cars(self) -> int:
        """How many rivals an episode has."""
        return self._cars

    @property
    def drivers(self) -> tuple[str, ...]:
        """Every driver that the pool has ever had. `info["rivals"]` holds indices into this."""
        return tuple(self._drivers)

    def update(self, other: Any = (), /, **more: float) -> None:
        """Sets several weights at once. An error changes nothing."""
        changes = {
            driver_name(name): float(weight)
            for name, weight in dict(other, **more).items()
        }
        self._change({**self._weights, **changes}, changes)

    def __setitem__(self, name: _Name, weight: float) -> None:
        self.update({name: weight})

    def __delitem__(self, name: _Name) -> None:
        weights = dict(self._weights)
        del weights[os.fspath(name)]
        self._change(weights, {})

    def __getitem__(self, name: _Name) -> float:
        return self._weights[os.fspath(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __repr__(self) -> str:
        return f"Pool({self._weights}, cars={self.cars})"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_batches": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _batches=weakref.WeakSet())

    def _change(self, weights: dict[str, float], changed: Mapping[str, float]) -> None:
        for name, weight in changed.items():
            if not 0 <= weight < float("inf"):
                raise ValueError(
                    f"the weight of {name} must be 0 or more, not {weight}"
                )
        if not any(weights.values()):
            raise ValueError("a pool needs a driver whose weight is above 0")
        drivers = list(dict.fromkeys([*self._drivers, *weights]))
        reread = [index for index, name in enumerate(drivers) if name in changed]
        for batch in self._batches:
            batch.set_pool(drivers, [weights.get(name, 0) for name in drivers], reread)
        self._drivers, self._weights = drivers, weights

    def _settings(self) -> dict[str, Any]:
        weights = [self._weights.get(name, 0) for name in self._drivers]
        # A driver that has left keeps its index, but its file may be gone.
        names = [it if it in self._weights else "novice" for it in self._drivers]
        return {
            "rivals": names,
            "pool": {"weights": weights, "cars": self.cars},
        }

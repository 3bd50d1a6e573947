"""Drivers that are classes, and the built-in drivers as parts of them."""

import copy
import inspect
import json
import math
import numbers
import weakref
from collections.abc import Mapping
from typing import Any, Self, TypeAlias

from ._native import Answer, BuiltInPilot, Car, Controls, Session


class Driver:
    """The base of a driver. Write `drive`, and `start` if the driver plans.

    Each number on the class is a parameter, which `Ant(grip=0.9)`, entries and `tune` can set.
    """

    use_crew: bool = True
    """Whether a crew chooses the starting fuel, and stops for fuel and repairs."""
    use_recovery: bool = True
    """Whether a car that is deep in the grass, or going backward, is led back to the road."""
    side_vision: bool = False
    """Whether `car.nearby` includes cars up to 20 ft behind."""

    def __init__(self, **params: float) -> None:
        _set_parameters(self, params)

    def start(self, session: Session) -> None:
        """Comes before each practice, qualifying run and race."""

    def drive(self, car: Car) -> Answer:
        """Gives an `Acceleration` or `Controls` for this tick."""
        raise NotImplementedError(f"{type(self).__name__} has no method drive(car)")

    def __repr__(self) -> str:
        values = (f"{name}={value!r}" for name, value in parameters(self).items())
        return f"{type(self).__name__}({', '.join(values)})"


DriverLike: TypeAlias = Driver | type[Driver]


def is_driver(value: object) -> bool:
    """Whether `value` is a `Driver`, or a class of them."""
    return issubclass(value if isinstance(value, type) else type(value), Driver)


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def parameters(driver: DriverLike) -> dict[str, float]:
    """The public numbers on the driver's class, with the values that this driver has."""
    kind = driver if isinstance(driver, type) else type(driver)
    public = (name for name in dir(kind) if not name.startswith("_"))
    names = (name for name in public if _is_number(getattr(kind, name, None)))
    return {name: getattr(driver, name) for name in names}


def _set_parameters(driver: Driver, values: Mapping[str, Any]) -> None:
    kind = type(driver)
    known = parameters(kind)
    for name, value in values.items():
        if name not in known:
            others = f"only {', '.join(known)}" if known else "nor any other"
            raise TypeError(f"{kind.__name__} has no parameter '{name}', {others}")
        if not _is_number(value):
            raise TypeError(f"the parameter '{name}' takes a number, not {value!r}")
        if math.isnan(value):
            raise ValueError(f"the parameter '{name}' is NaN")
        hints = (inspect.get_annotations(base).get(name) for base in kind.__mro__)
        is_whole = next(filter(None, hints), None) in (int, "int")
        setattr(driver, name, round(value) if is_whole else value)


class _Seat:
    """Holds a driver for as long as it drives a car."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver


_SEATS: weakref.WeakValueDictionary[int, _Seat] = weakref.WeakValueDictionary()


class Recipe:
    """How the native module gets a driver for each car."""

    def __init__(self, driver: DriverLike) -> None:
        self.driver = driver
        kind = driver if isinstance(driver, type) else type(driver)
        name = getattr(driver, "name", None)
        self.name = name if isinstance(name, str) else kind.__name__
        self.defaults = parameters(driver)

    def seat(self, params_json: str) -> _Seat:
        """Seats the user's own object, unless it is driving already or needs other parameters."""
        driver, params = self.driver, json.loads(params_json)
        if isinstance(driver, type):
            # An `__init__` may read the parameters, or set them to their defaults.
            driver = driver.__new__(driver)
            _set_parameters(driver, params)
            type(driver).__init__(driver)
        elif params and type(driver).__init__ is not Driver.__init__:
            kind = type(driver).__name__
            raise TypeError(
                f"{kind}.__init__ has run without the parameters; pass the class {kind}"
            )
        elif params or id(driver) in _SEATS:
            driver = copy.deepcopy(driver)
        _set_parameters(driver, params)
        seat = _SEATS[id(driver)] = _Seat(driver)
        return seat


class BuiltIn(Driver):
    """One of Chicane's own drivers. Its answers bring its own fuel, stops and recovery."""

    def __init__(self, name: str) -> None:
        self._pilot = BuiltInPilot(name)
        self.name = self._pilot.name

    def start(self, session: Session) -> None:
        """Plans for the session. `drive` does so if this has not been called."""
        self._pilot.start(session)

    def drive(self, car: Car) -> Controls:
        """What the driver would do now. It may be asked on some ticks only."""
        return self._pilot.drive(car)

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.name,)

    def __repr__(self) -> str:
        return f"built_in({self.name!r})"


def built_in(name: str) -> BuiltIn:
    """The built-in driver of this name, whose `start` and `drive` another driver may call."""
    return BuiltIn(name)

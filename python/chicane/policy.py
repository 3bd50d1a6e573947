"""Trained policies as drivers: in this process, as a program, or as a file."""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._native import Session
from ._wrappers import core_of
from .driver import DriverLike, Recipe, is_driver

Act: TypeAlias = Callable[[NDArray[np.float32]], ArrayLike]
Activation: TypeAlias = Literal["linear", "tanh", "relu", "elu", "silu"]

_UNLIMITED = float(np.finfo(np.float32).max)


def _interface(
    env: Any, settings: dict[str, Any], has_scaling: bool = False
) -> dict[str, Any]:
    """The settings of `env` that a policy needs in a race, changed by `settings`."""
    if env is None:
        return settings
    return {**(core_of(env, has_scaling).interface or {}), **settings}


class Policy:
    """A function from observation to action, as a driver.

    The function sees and acts as in `env`. Without `env`, the settings `observation`,
    `neighbours`, `lidar`, `action`, `base`, `pits` and `frame_skip` can be given, and default to
    those of a lone car.

    A policy with memory can forget in `start`, which is given the `Session` before each practice,
    qualifying run and race. It defaults to the function's own method `start`, if there is one.
    """

    def __init__(
        self,
        act: Act,
        env: object = None,
        *,
        name: str | None = None,
        start: Callable[[Session], object] | None = None,
        **settings: Any,
    ) -> None:
        if isinstance(act, str | os.PathLike):
            raise TypeError(f"Policy takes a function; {act!r} can be raced as it is")
        if not callable(act):
            raise TypeError(f"a driver is a name, a path or a callable, not {act!r}")
        self.act = act
        self.start = start or getattr(act, "start", None)
        self.name = name or str(getattr(act, "__name__", "policy"))
        self.settings = _interface(env, settings).copy()
        self.settings.pop("surface", None)

    def _for_native(self) -> tuple[Act, str, dict[str, str]]:
        act = functools.partial(self.act)
        vars(act)["start"] = self.start
        return act, self.name, _arguments.texts(self.settings)


def serve(act: Act | Policy | DriverLike, env: object = None, **settings: Any) -> None:
    """Makes this program a driver for the `chicane` command, until its input ends.

    It takes a `Driver` or a class of them, or else the arguments of `Policy`. What the program
    prints goes to the driver's log.
    """
    driver: Any = act
    if not is_driver(driver):
        policy = act if isinstance(act, Policy) else Policy(driver, env, **settings)
        driver = policy._for_native()
    elif env is not None or settings:
        raise TypeError("a Driver is served alone: give its parameters to its class")
    else:
        driver = Recipe(driver)
    if sys.stdin.isatty():
        sys.exit(f"This is a driver. Race it with: chicane race -d {sys.argv[0]}")
    # A debugger would read Chicane's messages as its commands.
    sys.breakpointhook = lambda *_, **__: print("breakpoint() needs chicane.race()")
    stdout = sys.stdout

    def divert() -> None:
        # Moving the descriptor also catches what is still in Python's buffer, and C's output.
        os.dup2(2, 1)
        stdout.flush()

    with contextlib.redirect_stdout(sys.stderr):
        _native.serve(driver, divert)


def save_network(
    path: str | os.PathLike[str],
    layers: Iterable[tuple[ArrayLike, ArrayLike, Activation]],
    env: object = None,
    *,
    mean: ArrayLike | None = None,
    std: ArrayLike | None = None,
    clip: float = _UNLIMITED,
    limits: ArrayLike = ((-_UNLIMITED, _UNLIMITED),) * 2,
    **settings: Any,
) -> None:
    """Saves a dense network as a trained file, which is a DRIVER for every command.

    A layer is its weights, with a row for each output as in PyTorch, its biases and its
    activation. The inputs are `(observation - mean) / std`, kept within `clip` of 0. `limits` has
    the least and the most of the first two outputs. `env` and `settings` are as for `Policy`.
    """
    stored: list[dict[str, Any]] = []
    for weights, biases, activation in layers:
        if np.ndim(weights) != 2:
            raise ValueError(
                f"a layer's weights need two axes, not {np.shape(weights)}"
            )
        rows = np.asarray(weights).T
        stored.append({"weights": rows, "biases": biases, "activation": activation})
    if not stored:
        raise ValueError("a network needs at least one layer")
    inputs = len(stored[0]["weights"])
    network = {
        "mean": np.zeros(inputs) if mean is None else mean,
        "std": np.ones(inputs) if std is None else std,
        "clip": min(clip, _UNLIMITED),
        "layers": stored,
        "limits": limits,
    }
    texts = _arguments.texts(_interface(env, settings, mean is not None))
    _native.save_network(path, _arguments.to_json(network), texts)

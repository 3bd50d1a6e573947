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

Act: TypeAlias = Callable[[NDArray[np.float32]], ArrayLike]
Activation: TypeAlias = Literal["linear", "tanh", "relu", "elu", "silu"]

_UNLIMITED = float(np.finfo(np.float32).max)


def _interface(env: Any, settings: dict[str, Any]) -> dict[str, Any]:
    """The `observation`, `neighbours`, `action`, `frame_skip` and `surface` of `env`."""
    if env is None:
        return settings
    core = getattr(getattr(env, "unwrapped", env), "core", None)
    if core is None and hasattr(env, "get_attr"):
        core = env.get_attr("core")[0]
    if core is None or core.interface is None:
        raise ValueError(f"{env} is not one of Chicane's race environments")
    return {**core.interface, **settings}


class Policy:
    """A function from observation to action, as a driver.

    The function sees and acts as in `env`. Without `env`, the settings `observation`,
    `neighbours`, `action` and `frame_skip` can be given, and default to those of a lone car.
    """

    def __init__(
        self, act: Act, env: object = None, *, name: str | None = None, **settings: Any
    ) -> None:
        if not callable(act):
            raise TypeError(f"a driver is a name, a path or a callable, not {act!r}")
        self.act = act
        self.name = name or str(getattr(act, "__name__", "policy"))
        self.settings = _interface(env, settings).copy()
        self.settings.pop("surface", None)

    def _for_native(self) -> tuple[Act, str, dict[str, str]]:
        return self.act, self.name, _arguments.texts(self.settings)


def serve(act: Act | Policy, env: object = None, **settings: Any) -> None:
    """Makes this program an `exec:` driver, until its input ends. The arguments are `Policy`'s."""
    policy = act if isinstance(act, Policy) else Policy(act, env, **settings)
    write = functools.partial(print, file=sys.stdout, flush=True)
    # What the policy prints goes to the driver's log.
    with contextlib.redirect_stdout(sys.stderr):
        _native.serve(policy._for_native(), sys.stdin, write)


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
    the least and the most of each output. `env` and `settings` are as for `Policy`.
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
    texts = _arguments.texts(_interface(env, settings))
    _native.save_network(path, _arguments.to_json(network), texts)

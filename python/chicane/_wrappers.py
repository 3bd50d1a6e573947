"""Finding the race under a user's wrappers, and refusing those that a race would not have."""

import re
from typing import Any

import gymnasium

from ._core import Core

# Wrappers and vector environments that pass observations and actions on as they are.
_PLAIN = {
    *("Autoreset", "OrderEnforcing", "PassiveEnvChecker", "TimeLimit"),
    *("RecordEpisodeStatistics", "RecordVideo", "RenderCollection", "HumanRendering"),
    *("ClipReward", "NormalizeReward", "TransformReward", "VectorizeTransformReward"),
    *("ArrayConversion", "DictInfoToList", "FlattenObservation", "NumpyToTorch"),
    *("AsyncVectorEnv", "SyncVectorEnv", "DummyVecEnv", "SubprocVecEnv", "SB3VecEnv"),
    *("Monitor", "VecCheckNan", "VecMonitor", "VecVideoRecorder"),
    *("BaseParallelWrapper", "RecordRaceStatistics", "black_death_par"),
    *("ConcatVecEnv", "MarkovVectorEnv", "SB3VecEnvWrapper"),
}
_SCALING = {"NormalizeObservation", "VecNormalize"}
_INNER = ("venv", "env", "par_env", "envs", "vec_envs")


def _is_plain(layer: Any) -> bool:
    kind = type(layer)
    if kind.__name__ == "VecNormalize":
        return not layer.norm_obs
    bases = (
        gymnasium.Wrapper,
        gymnasium.RewardWrapper,
        gymnasium.vector.VectorWrapper,
        gymnasium.vector.VectorRewardWrapper,
    )
    return kind.__name__ in _PLAIN or any(
        isinstance(layer, base) and (kind.step, kind.reset) == (base.step, base.reset)
        for base in bases
    )


def _unwrap(env: Any) -> tuple[Any, list[str]]:
    """The core of `env`, if it has one, and the wrappers that may change what passes."""
    names: list[str] = []
    while True:
        parts = getattr(env, "__dict__", {})
        if isinstance(parts.get("core"), Core):
            return env.core, names
        names += [] if _is_plain(env) else [type(env).__name__]
        inner = next((parts[name] for name in _INNER if name in parts), None)
        if inner is None:
            break
        env = inner[0] if isinstance(inner, list) else inner
    # Environments in other processes show their wrappers as <Outer<Inner<Env ...>>>.
    call = getattr(env, "env_method", None) or getattr(env, "call", None)
    if call is None:
        return None, names
    *remote, _ = re.findall(r"<(\w+)", call("__str__")[0].replace("<chicane/", ""))
    return env.get_attr("core")[0], names + [
        name for name in remote if name not in _PLAIN
    ]


def core_of(env: Any, has_scaling: bool = False) -> Core:
    """The core of a race environment. A caller that `has_scaling` stands in for one normaliser."""
    core, names = _unwrap(env)
    if core is None or core.interface is None:
        raise ValueError(f"{env} is not one of Chicane's race environments")
    if core.interface["action"] != "raw":
        # A race clips such actions too.
        names = [name for name in names if name != "ClipAction"]
    scaling = [name for name in names if name in _SCALING]
    if has_scaling and scaling:
        names.remove(scaling[0])
    if names:
        raise ValueError(
            f"a race has no {names[0]}, so the policy might not drive as it was trained to. If"
            " the policy does that wrapper's work itself, or the wrapper changes no observation"
            " or action, pass env.unwrapped"
        )
    return core

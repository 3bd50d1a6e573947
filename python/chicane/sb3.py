"""Stable-Baselines3: a `VecEnv` to train in, and saving a model as a driver."""

import os
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecEnv, unwrap_vec_normalize
from stable_baselines3.common.vec_env.base_vec_env import (
    VecEnvIndices,
    VecEnvStepReturn,
)

from ._wrappers import core_of
from .envs import Observations, VectorEnv
from .policy import save_network

_ACTIVATIONS = {
    torch.nn.Tanh: "tanh",
    torch.nn.ReLU: "relu",
    torch.nn.ELU: "elu",
    torch.nn.SiLU: "silu",
}


class SB3VecEnv(VecEnv):
    """Environments that are stepped in Rust, as a `VecEnv`.

    The arguments are those of `gymnasium.make_vec`. An info is empty until its episode ends, but
    for any `expert_action`, as filling every info would take longer than the step.
    """

    def __init__(
        self, id: str = "chicane/Race-v0", num_envs: int = 1, **settings: Any
    ) -> None:
        envs = gymnasium.make_vec(
            id, num_envs, autoreset_mode=AutoresetMode.DISABLED, **settings
        )
        if not isinstance(envs, VectorEnv):
            raise TypeError(f"{id} is not one of Chicane's environments")
        self.envs, self.core = envs, envs.core
        super().__init__(
            num_envs, envs.single_observation_space, envs.single_action_space
        )
        self.metadata = envs.metadata

    def reset(self) -> Observations:
        options = [each or {} for each in self._options]
        observations, info = self.envs._reset(self._seeds, None, options)
        if "expert_action" in info:
            self.reset_infos = [{"expert_action": row} for row in info["expert_action"]]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, rows = self.core.batch.step(
            self._actions
        )
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for index in np.flatnonzero(ended):
            infos[index] = self.core.row(rows[index])
            infos[index]["terminal_observation"] = observations[index]
            infos[index]["TimeLimit.truncated"] = not terminated[index]
        if ended.any():
            observations, *_, rows = self.core.batch.reset(
                [None] * self.num_envs, ended.tolist()
            )
        if "expert_action" in self.core.list_names:
            # Each label belongs to the observation that is returned, even after a reset.
            for info, label in zip(infos, self.core.columns(rows)["expert_action"]):
                info["expert_action"] = label
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[np.ndarray | None]:
        return list(self.envs.render())

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(
        self, attr_name: str, value: Any, indices: VecEnvIndices = None
    ) -> None:
        raise NotImplementedError("these environments are not Python objects")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        raise NotImplementedError("these environments are not Python objects")

    def env_is_wrapped(
        self, wrapper_class: type, indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _actor(policy: Any) -> Iterator[torch.nn.Module]:
    """The modules from the observation to the likeliest action."""
    if isinstance(policy, ActorCriticPolicy):
        extractor = policy.pi_features_extractor
        yield from [*policy.mlp_extractor.policy_net, policy.action_net]
        yield from [torch.nn.Tanh()] * policy.squash_output
    elif hasattr(policy.actor, "latent_pi"):
        extractor = policy.actor.features_extractor
        mean = policy.actor.mu
        yield from policy.actor.latent_pi
        yield from mean if isinstance(mean, torch.nn.Sequential) else [mean]
        yield torch.nn.Tanh()
    else:
        extractor = policy.actor.features_extractor
        yield from policy.actor.mu
    if not isinstance(extractor, FlattenExtractor):
        yield extractor


def _clipped(layer: list[Any], least: float, most: float) -> list[list[Any]]:
    """Two layers that clip a linear one: least + relu(x - least) - relu(x - most)."""
    weights, biases, _ = layer
    identity = np.eye(len(biases))
    return [
        [
            np.vstack([weights, weights]),
            np.hstack([biases - least, biases - most]),
            "relu",
        ],
        [np.hstack([identity, -identity]), np.full(len(biases), least), "linear"],
    ]


def _normalizer(model: Any, env: Any) -> Any:
    """The `VecNormalize` that the model was trained with, if there was one."""
    given = unwrap_vec_normalize(env) if isinstance(env, VecEnv) else None
    normalizer = given or model.get_vec_normalize_env()
    advice = (
        "pass VecNormalize.load(file, envs), with the file that its own save() wrote"
    )
    if normalizer is not None:
        if normalizer.norm_obs and model.num_timesteps and normalizer.obs_rms.count < 1:
            raise ValueError(f"this VecNormalize has seen no observation: {advice}")
        return normalizer
    # A checkpoint holds no scaling. It does hold some observations from before any scaling, which
    # an on-policy algorithm keeps only under a VecNormalize.
    raw, seen = model._last_original_obs, model._last_obs
    if raw is not None and isinstance(model, OnPolicyAlgorithm):
        raise ValueError(f"the model was trained with a VecNormalize: {advice}")
    # The other algorithms keep the last step's either way, which differ little from unscaled ones.
    is_loaded = model.get_env() is None or seen is None
    if (
        raw is not None
        and is_loaded
        and (seen is None or np.median(abs(raw - seen)) > 0.2)
    ):
        warnings.warn(
            f"if the model was trained with a VecNormalize, {advice}", stacklevel=3
        )
    return None


def save(
    model: BaseAlgorithm, path: str | os.PathLike[str], env: object = None
) -> None:
    """Saves an `MlpPolicy` of PPO, A2C, SAC, TD3 or DDPG as a trained file, which is a DRIVER.

    `env` is by default the model's own. The scaling of a `VecNormalize` is saved too. Any other
    wrapper that may change observations or actions is refused.
    """
    env = env or model.get_env()
    if env is None:
        raise ValueError(
            "the model has no environment: pass the one that it was trained in"
        )
    normalizer = _normalizer(model, env)
    is_scaled = normalizer is not None and normalizer.norm_obs
    core = core_of(env, is_scaled)
    spaces = model.observation_space, model.action_space
    if spaces != (core.observation_space(), core.action_space()):
        raise ValueError(
            "the model's spaces are not the environment's: it was trained with other settings,"
            " or with a wrapper that a race does not have"
        )
    layers: list[Any] = []
    for module in _actor(model.policy):
        if isinstance(module, torch.nn.Linear):
            weights, biases = (
                part.detach().cpu().numpy() for part in (module.weight, module.bias)
            )
            layers.append([weights, biases, "linear"])
        elif type(module) in _ACTIVATIONS and getattr(module, "alpha", 1) == 1:
            layers[-1][2] = _ACTIVATIONS[type(module)]
        elif isinstance(module, torch.nn.Hardtanh):
            layers[-1:] = _clipped(layers[-1], module.min_val, module.max_val)
        else:
            raise ValueError(f"a trained file cannot hold {module}; use chicane.serve")
    space: Any = model.action_space
    if model.policy.squash_output:
        layers.append(
            [
                np.diag(space.high - space.low) / 2,
                (space.high + space.low) / 2,
                "linear",
            ]
        )
    scaling: dict[str, Any] = {}
    if is_scaled:
        std = np.sqrt(normalizer.obs_rms.var + normalizer.epsilon)
        scaling = {
            "mean": normalizer.obs_rms.mean,
            "std": std,
            "clip": normalizer.clip_obs,
        }
    save_network(
        path, layers, env, limits=np.stack([space.low, space.high], 1)[:2], **scaling
    )

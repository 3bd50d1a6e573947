"""Trains a driver with Ray RLlib's PPO, and saves it as a trained file.

    pip install "ray[rllib]" torch
    python train_with_ray.py ray.policy                          # on this machine
    python train_with_ray.py ray.policy --address HOST:PORT      # on a cluster

Each node of a cluster needs the `chicane` package, but no track file.
"""

import argparse
import os
from pathlib import Path

os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig
from ray.tune.registry import register_env

import chicane


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a driver with Ray RLlib.")
    parser.add_argument("output", type=Path)
    parser.add_argument("--address", default="local", help="of the cluster's head")
    parser.add_argument("--track", default="esses")
    parser.add_argument("--runners", type=int, default=2)
    parser.add_argument("--iterations", type=int, default=100)
    arguments = parser.parse_args()

    ray.init(address=arguments.address)
    settings = {
        "track": chicane.Track(arguments.track),
        "start": "pack",
        "frame_skip": 4,
    }
    register_env("race", lambda _: chicane.Env(**settings))
    algorithm = (
        PPOConfig()
        .environment("race")
        .env_runners(num_env_runners=arguments.runners, num_envs_per_env_runner=16)
        .training(train_batch_size_per_learner=8192, minibatch_size=512, num_epochs=4)
        .training(lr=1e-3, gamma=0.97, lambda_=0.9, vf_clip_param=1000.0)
        .rl_module(
            model_config=DefaultModelConfig(
                fcnet_hiddens=[64, 64], fcnet_activation="tanh"
            )
        )
        .build_algo()
    )
    nodes = algorithm.env_runner_group.foreach_env_runner(
        lambda _: ray.get_runtime_context().get_node_id(), local_env_runner=False
    )
    print(f"{len(nodes)} runners on {len(set(nodes))} nodes")
    try:
        for iteration in range(1, arguments.iterations + 1):
            episodes = algorithm.train()["env_runners"]
            print(
                f"iteration {iteration}: return {episodes.get('episode_return_mean', 0):.1f}"
            )
    except KeyboardInterrupt:
        print("interrupted: saving what has been learned")

    module = algorithm.get_module()
    modules = [*module.encoder.actor_encoder.modules(), *module.pi.modules()]
    *hidden, head = (
        (layer.weight.detach().numpy(), layer.bias.detach().numpy())
        for layer in modules
        if isinstance(layer, torch.nn.Linear)
    )
    # The head gives the two means, then the logarithms of their deviations.
    layers = [
        *((*layer, "tanh") for layer in hidden),
        (head[0][:2], head[1][:2], "linear"),
    ]
    chicane.save_network(arguments.output, layers, chicane.Env(**settings))
    algorithm.stop()
    print(chicane.bench(settings["track"], arguments.output)["results"][0])


if __name__ == "__main__":
    main()

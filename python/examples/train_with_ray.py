"""Trains a driver with Ray RLlib's PPO, and saves it as a trained file.

    pip install "ray[rllib]" torch
    python train_with_ray.py ray.policy                      # two nodes on this machine
    python train_with_ray.py ray.policy --address HOST:PORT  # a cluster that is running

Each node of a cluster needs the `chicane` package, but no track file.
"""

import argparse
import contextlib
import os
import site
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chicane


@contextlib.contextmanager
def loopback_cluster(nodes: int) -> Iterator[str]:
    """Runs nodes that use only 127.0.0.1, and gives their head's address."""
    # Ray reads this variable on import, and then looks for no other address on any system.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    from ray.cluster_utils import Cluster

    with tempfile.TemporaryDirectory() as home:
        # Unless this file names a provider, the head asks the clouds' metadata servers where it
        # is running, even with its usage statistics off. The head looks in the home folder, which
        # is USERPROFILE on Windows.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        os.environ.update(
            PYTHONUSERBASE=site.getuserbase(), HOME=home, USERPROFILE=home
        )
        node = {"node_ip_address": "127.0.0.1", "object_store_memory": 200 << 20}
        cluster = Cluster()
        try:
            for _ in range(nodes):
                cluster.add_node(num_cpus=1, include_dashboard=False, **node)
            yield cluster.address
        finally:
            cluster.shutdown()


def train(settings: dict[str, Any], runners: int, iterations: int) -> Any:
    import ray
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig
    from ray.tune.registry import register_env

    register_env("race", lambda _: chicane.Env(**settings))
    network = DefaultModelConfig(
        fcnet_hiddens=[64, 64], fcnet_activation="tanh", vf_share_layers=False
    )
    algorithm = (
        PPOConfig()
        .environment("race")
        .env_runners(num_env_runners=runners, num_envs_per_env_runner=16)
        .training(train_batch_size_per_learner=4096, minibatch_size=512, num_epochs=4)
        .training(lr=1e-3, gamma=0.97, lambda_=0.9, vf_clip_param=1000.0)
        .rl_module(model_config=network)
        .build_algo()
    )
    nodes = algorithm.env_runner_group.foreach_env_runner(
        lambda _: ray.get_runtime_context().get_node_id(), local_env_runner=False
    )
    print(f"{len(nodes)} runners on {len(set(nodes))} nodes")
    try:
        for iteration in range(1, iterations + 1):
            mean = algorithm.train()["env_runners"].get("episode_return_mean", 0)
            print(f"iteration {iteration}: return {mean:.1f}", flush=True)
    except KeyboardInterrupt:
        print("interrupted: saving what has been learned")
    return algorithm.get_module()


def layers(module: Any) -> list[Any]:
    parts = [*module.encoder.actor_encoder.modules(), *module.pi.modules()]
    *hidden, (weights, biases) = (
        (part.weight.detach().numpy(), part.bias.detach().numpy())
        for part in parts
        if hasattr(part, "weight")
    )
    # The head gives the two means, then the logarithms of their deviations.
    return [
        *((*layer, "tanh") for layer in hidden),
        (weights[:2], biases[:2], "linear"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a driver with Ray RLlib.")
    parser.add_argument("output", type=Path)
    parser.add_argument("--address", help="of a cluster's head")
    parser.add_argument("--track", default="esses")
    parser.add_argument("--runners", type=int, default=2)
    parser.add_argument("--iterations", type=int, default=100)
    arguments = parser.parse_args()
    track = chicane.Track(arguments.track)
    settings: dict[str, Any] = {
        "track": track,
        "frame_skip": 4,
        "off_road_limit_ft": 0,
        "max_episode_steps": 400,
    }

    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    with contextlib.ExitStack() as stack:
        address = arguments.address or stack.enter_context(
            loopback_cluster(arguments.runners)
        )
        import ray

        stack.enter_context(ray.init(address=address))
        module = train(settings, arguments.runners, arguments.iterations)
        chicane.save_network(arguments.output, layers(module), chicane.Env(**settings))
    print(chicane.bench(track, arguments.output)["results"][0])


if __name__ == "__main__":
    main()

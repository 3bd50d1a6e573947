"""Runs `train_with_ray.py` on a cluster of two Ray nodes on this machine, and then ends them.

The arguments are passed on: `python ray_on_loopback.py ray.policy --iterations 20`.
"""

import os
import site
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
# Ray then takes 127.0.0.1 for this machine's address, on any system.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

from ray.cluster_utils import Cluster


def main(home: Path) -> int:
    # Unless this file names a provider, Ray asks the clouds' metadata servers where it is running,
    # even with its usage statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    os.environ.update(HOME=str(home), PYTHONUSERBASE=site.getuserbase())

    node = {
        "num_cpus": 1,
        "node_ip_address": "127.0.0.1",
        "object_store_memory": 200 << 20,
    }
    cluster = Cluster()
    try:
        cluster.add_node(include_dashboard=False, **node)
        cluster.add_node(**node)
        script = Path(__file__).with_name("train_with_ray.py")
        line = [
            sys.executable,
            str(script),
            "--address",
            cluster.address,
            *sys.argv[1:],
        ]
        return subprocess.run(line, check=False).returncode
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder)))

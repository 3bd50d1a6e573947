"""The processor time of each Python call, on a small and a large input, as one Markdown table.

Run it with the package installed: `python benches/python_calls.py [WORD]` times the calls whose
name holds the word. A time is the least of five runs, or of fewer if they are long. The tracks are
generated here, and `chicane.sb3` is left out unless Stable-Baselines3 is installed.
"""

import contextlib
import importlib.util
import itertools
import os
import pickle
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

import chicane

Work = Callable[[], object]
# A call's name, its input, and what prepares the work.
Case = tuple[str, str, Callable[[], Work]]

RACE = "chicane/Race-v0"
RIVALS = ["novice", "k1999", "td", "neural", "k1999"]
SMALL, *_, LARGE = sorted(
    map(chicane.Track.generate, range(100, 120)), key=lambda track: track.length_ft
)


def clock() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(work: Work) -> float:
    times, started = [], clock()
    for _ in range(5):
        start, calls = clock(), 0
        while calls == 0 or clock() - start < 0.04:
            for _ in range(calls + 1):
                work()
            calls += calls + 1
        times.append((clock() - start) / calls)
        if clock() - started > 0.5:
            break
    return min(times)


def call(function: Callable[..., object], *values: Any, **named: Any) -> Any:
    """A case's work that needs no preparing."""
    return lambda: partial(function, *values, **named)


def using(make: Callable[[], Any], use: Callable[[Any], object]) -> Any:
    """Work on an environment that has been reset."""

    def prepare() -> Work:
        env = make()
        env.reset(seed=1)
        return partial(use, env)

    return prepare


def stepping(make: Callable[[], Any]) -> Any:
    """A step with random actions, and the resets that these lead to."""

    def prepare() -> Work:
        env, random = make(), np.random.default_rng(1)
        if isinstance(env, chicane.ParallelEnv):
            drawn: Any = random.uniform(-1, 1, (61, env.max_num_agents, 2))
            drawn = [dict(zip(env.possible_agents, rows)) for rows in drawn]
        else:
            is_sb3 = hasattr(env, "step_wait")
            shape = (env.num_envs, 2) if is_sb3 else env.action_space.shape
            drawn = random.uniform(-1, 1, (61, *shape)).astype(np.float32)
        actions, is_single = itertools.cycle(drawn), isinstance(env, gym.Env)
        env.reset()

        def step() -> None:
            result = env.step(next(actions))
            if any(result[2:4]) if is_single else not getattr(env, "agents", True):
                env.reset()

        return step

    return prepare


def follow(observation: Any) -> list[float]:
    return [observation[10] - observation[11], -1.5 - 2 * observation[37]]


def network(*sizes: int) -> list[Any]:
    random = np.random.default_rng(1)
    return [
        (random.normal(size=(outputs, inputs)), np.zeros(outputs), "tanh")
        for inputs, outputs in itertools.pairwise([47, *sizes, 2])
    ]


def environments() -> Iterator[Case]:
    make: Callable[[], Any]
    alone = partial(gym.make, RACE, track=SMALL)
    crowded = partial(gym.make, RACE, track=LARGE, rivals=RIVALS, start="pack")
    for size, make in [("alone", alone), ("5 rivals, long track", crowded)]:
        drawn = partial(make, render_mode="rgb_array")
        yield "gym.make", size, call(make)
        yield "Env.reset", size, using(make, lambda env: env.reset())
        yield "Env.step", size, stepping(make)
        yield "Env.render", size, using(drawn, lambda env: env.render())
        yield "pickle", size, using(make, lambda env: pickle.loads(pickle.dumps(env)))
    for count in [8, 10_000]:
        make = partial(gym.make_vec, RACE, count, track=LARGE)
        yield "gym.make_vec", f"{count:,} cars", call(make)
        yield "VectorEnv.reset", f"{count:,} cars", using(make, lambda env: env.reset())
        yield "VectorEnv.step", f"{count:,} cars", stepping(make)
    many = partial(gym.make_vec, RACE, 1024, track=LARGE)
    for setting in [
        *({"observation": view} for view in ["rays", "dac", "line"]),
        {"track": "random"},
    ]:
        [(name, value)] = setting.items()
        size = f'1,024 cars, `{name}="{value}"`'
        yield "VectorEnv.step", size, stepping(partial(many, **setting))
    for name in ["Pendulum", "CartPole", "Acrobot", "Swimmer"]:
        make = partial(gym.make_vec, f"chicane/{name}-v0", 1024)
        yield "VectorEnv.step", f"1,024 of `{name}-v0`", stepping(make)
    for cars in [2, 32]:
        field = partial(chicane.parallel_env, cars, track=LARGE)
        fields = partial(chicane.vector_parallel_env, 100, cars, track=LARGE)
        yield "ParallelEnv.step", f"{cars} cars", stepping(field)
        yield "VectorParallelEnv.step", f"100 races of {cars}", stepping(fields)


def stable_baselines() -> Iterator[Case]:
    from stable_baselines3 import PPO

    from chicane import sb3

    def saving(widths: list[int]) -> Work:
        model = PPO("MlpPolicy", sb3.SB3VecEnv(), policy_kwargs={"net_arch": widths})
        return partial(sb3.save, model, "model.policy")

    for count in [8, 10_000]:
        make = partial(sb3.SB3VecEnv, RACE, count, track=LARGE)
        yield "SB3VecEnv.step", f"{count:,} cars", stepping(make)
    for width in [64, 1024]:
        yield "sb3.save", f"2 layers of {width:,}", partial(saving, [width] * 2)


def others() -> Iterator[Case]:
    python = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    yield "import chicane", "", call(python, [sys.executable, "-c", "import chicane"])
    script = os.path.join(os.path.dirname(sys.executable), "chicane")
    yield "chicane --version", "", call(python, [script, "--version"])

    with open("served.py", "w") as file:
        file.write("import chicane\n")
        file.write("chicane.serve(lambda o: [o[10] - o[11], -1.5 - 2 * o[37]])\n")
    served = f"exec:'{sys.executable}' served.py"
    for size, track, laps in [("short", SMALL, 2), ("long", LARGE, 10)]:
        race = partial(chicane.race, track, laps=laps, seed=1)
        text = f"{laps} laps of a {size} track"
        yield "race", f"{text}, 5 drivers", call(race, RIVALS)
        yield "race", f"{text}, a function", call(race, follow)
        yield "serve", text, call(race, served)
        yield "Track.points", f"a {size} track, every foot", call(track.points, 1)
        yield "Track.line", f"a {size} track", call(track.line)
    yield "bench", "1 track, 1 driver", call(chicane.bench, SMALL, "k1999")
    yield "bench", "built-in tracks, 4 drivers", call(chicane.bench, None, RIVALS[:4])
    for pairs in [2, 200]:
        compare = partial(chicane.compare, "k1999", "novice", SMALL, seed=1)
        yield "compare", f"{pairs} pairs", call(compare, pairs=pairs)
    for width in [64, 1024]:
        save = call(chicane.save_network, "net.policy", network(width, width))
        yield "save_network", f"2 layers of {width:,}", save
    yield "Track", "built in", call(chicane.Track, "kidney")
    yield "Track.generate", "", call(chicane.Track.generate, 100)


def main() -> None:
    word = sys.argv[1] if len(sys.argv) > 1 else ""
    has_sb3 = importlib.util.find_spec("stable_baselines3")
    print("| Call | Input | Processor time, ms |\n|---|---|--:|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        cases = [*environments(), *others(), *(stable_baselines() if has_sb3 else [])]
        names = [name for name, *_ in cases]
        for name, size, prepare in sorted(cases, key=lambda case: names.index(case[0])):
            if word in name:
                ms = float(f"{seconds(prepare()) * 1e3:.2g}")
                print(f"| `{name}` | {size} | {ms:,g} |", flush=True)


if __name__ == "__main__":
    main()

"""The fast learner on the pendulum, in PyTorch on one thread. Prints its steps a second.

The algorithm, the network and the parameters are those that `learner.rs` times beside it.
"""

import math
import sys
import time

import torch
from torch import Tensor, nn

LANES, HORIZON, BATCH, TRIAL_ROUNDS = 128, 50, 128, 4
TIME_STEP, GAIN, RATE = 0.02, 100.0, 3e-3
GAMMA, LAMBDA = math.exp(-1.0 * TIME_STEP), math.exp(-3.0 * TIME_STEP)
MOST_TORQUE, MOST_SPEED = 5.0, 10.0


class Ramp(nn.Module):
    """A ramp with a parabola for its corner."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.where(x > 1, x, (0.5 * x + 0.5).clamp(0, 1).square())


def features(angle: Tensor, speed: Tensor) -> Tensor:
    return torch.stack([angle.cos(), angle.sin(), speed / 3], dim=1)


def advance(angle: Tensor, speed: Tensor, torque: Tensor) -> Tensor:
    """Makes a step of Runge-Kutta in place, and returns its mean reward."""
    a, s = angle, speed
    turn, gain, reward = torch.zeros(3, LANES)
    for ahead, weight in ((0.5, 1 / 6), (0.5, 1 / 3), (1.0, 1 / 3), (0.0, 1 / 6)):
        acceleration = 9.81 * a.sin() - 0.01 * s + torque
        turn.add_(s, alpha=weight)
        gain.add_(acceleration, alpha=weight)
        reward.add_(a.cos(), alpha=weight)
        if ahead:
            a = angle.add(s, alpha=ahead * TIME_STEP)
            s = speed.add(acceleration, alpha=ahead * TIME_STEP)
    angle.add_(turn, alpha=TIME_STEP)
    speed.add_(gain, alpha=TIME_STEP).clamp_(-MOST_SPEED, MOST_SPEED)
    return reward


def roll_out(network: nn.Module, angle: Tensor, speed: Tensor) -> tuple[Tensor, Tensor]:
    """The features met under the greedy control, and their lambda-returns."""
    frames, values, rewards = [], [], []
    for _ in range(HORIZON):
        inputs = features(angle, speed).requires_grad_()
        value = network(inputs).squeeze(1)
        (gradient,) = torch.autograd.grad(value.sum(), inputs)
        control = (GAIN * MOST_TORQUE / 3 * gradient[:, 2]).clamp(-1, 1)
        frames.append(inputs.detach())
        values.append(value.detach())
        rewards.append(advance(angle, speed, MOST_TORQUE * control))
    with torch.no_grad():
        later = network(features(angle, speed)).squeeze(1)
    targets = torch.empty(HORIZON, LANES)
    for step in reversed(range(HORIZON)):
        targets[step] = rewards[step].lerp(later, GAMMA)
        later = values[step].lerp(targets[step], LAMBDA)
    return torch.cat(frames), targets.flatten()


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(1)
    network = nn.Sequential(
        nn.Linear(3, 64), Ramp(), nn.Linear(64, 64), Ramp(), nn.Linear(64, 1)
    )
    adam = torch.optim.Adam(network.parameters(), RATE, (0.9, 0.995), fused=True)
    best = 0.0
    for _ in range(25):
        started = time.perf_counter()
        angle = torch.empty(LANES).uniform_(-math.pi, math.pi)
        speed = torch.empty(LANES).uniform_(-MOST_SPEED, MOST_SPEED)
        for _ in range(TRIAL_ROUNDS):
            inputs, targets = roll_out(network, angle, speed)
            for batch in torch.randperm(len(targets)).split(BATCH):
                adam.zero_grad()
                errors = network(inputs[batch]).squeeze(1) - targets[batch]
                errors.square().sum().backward()
                adam.step()
        steps = TRIAL_ROUNDS * HORIZON * LANES
        best = max(best, steps / (time.perf_counter() - started))
    print(f"mean cos of the last angles: {angle.cos().mean():.2f}", file=sys.stderr)
    print(best)


if __name__ == "__main__":
    main()

"""Model predictive path integral control (Williams et al. 2016), with no planned line.

On each tick the driver tries variations of its plan in the simulator, and averages the cheapest.
It takes no notice of other cars.
"""

import chicane
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
FIELDS = ["progress_ft", "speed_fps", "cross_speed_fps", "to_left_ft", "to_right_ft"]


class Mppi(chicane.Driver):
    samples: int = 128
    ticks: int = 100
    margin_ft: float = 2.0
    # As a share of the fifth best sample's extra cost.
    temperature: float = 0.12

    def start(self, session: chicane.Session) -> None:
        self.track, self.grip = session.track, 0.995 * session.grip_fps2
        self.random = np.random.default_rng(session.seed)
        self.noise = self.smooth_noise(4096)
        self.plan = np.tile([5.0, 0.0], (self.ticks, 1))
        # There is still time to mend a mistake that lies far ahead.
        self.wall_costs = np.geomspace(3, 0.15, self.ticks)

    def smooth_noise(self, count: int) -> Array:
        """Changes to a plan, of many sizes: a push, a turn, and a swerve that comes back."""
        shape = (3, count, 1)
        middle, width = (
            self.random.uniform(-5, self.ticks, shape),
            self.random.uniform(4, 20, shape),
        )
        time = (np.arange(self.ticks) - middle) / width
        size = self.random.normal(size=shape) * self.random.choice([0, 0.1, 0.3, 1], shape)
        push, turn, swerve = size * np.exp(-(time**2) / 2)
        return np.stack([9 * push, 1.5 * turn + 5 * swerve * (1 - time[2] ** 2)], axis=-1)

    def drive(self, car: chicane.Car) -> chicane.Answer:
        for _ in range(20 if car.tick == 0 else 1):
            last_step = self.improve(car)
        (forward, left), self.plan = self.plan[0], np.vstack([self.plan[1:], last_step])
        return chicane.Acceleration(forward, left)

    def improve(self, car: chicane.Car) -> Array:
        """Replaces the plan by a better one, and gives a step to add at its end."""
        plans = self.plan + self.noise[self.random.integers(len(self.noise), size=self.samples)]
        plans[0] = self.plan
        self.limit(car, plans)
        paths = car.rollout(plans, fields=FIELDS)

        clearance = np.minimum(paths["to_left_ft"], paths["to_right_ft"])
        progress, speed, cross_speed = (paths[name][:, -1] for name in FIELDS[:3])
        end_ft = car.distance_ft + progress[0]
        safe = self.safe_speed(end_ft)
        costs = (self.margin_ft - clearance).clip(0) @ self.wall_costs - progress
        costs += 1.2 * (abs(cross_speed) - np.minimum(speed, safe)) + 2 * (speed - safe).clip(0)

        costs -= costs.min()
        weights = np.exp(-costs / (self.temperature * np.partition(costs, 4)[4] + 1e-6))
        self.plan = np.tensordot(weights / weights.sum(), plans, axes=1)

        best = costs.argmin()
        left = speed[best] ** 2 * self.track.curvature_at(end_ft) - cross_speed[best]
        forward = np.clip(2 * (safe - speed[best]), -0.8 * self.grip, 10)
        return np.array([forward, np.clip(left, -self.grip, self.grip)])

    def limit(self, car: chicane.Car, plans: Array) -> None:
        """Keeps plans within power and grip. Beyond those, a small change would do nothing."""
        speeds = car.rollout(plans[:1], fields=["speed_fps"])["speed_fps"].clip(15)
        forward, left = plans[..., 0], plans[..., 1]
        by_power = 0.97 * car.max_power_ftlbps / car.mass_slugs / speeds
        by_grip = np.sqrt((self.grip**2 - left**2).clip(0))
        np.clip(forward, -self.grip, np.minimum(by_power, by_grip), out=forward)
        plans *= (self.grip / np.sqrt(forward**2 + left**2).clip(self.grip))[..., None]

    def safe_speed(self, distance_ft: float) -> float:
        """About the highest speed at a place from which the corners beyond can be made."""
        ahead = np.arange(0, 600, 20.0)
        curvature = abs(self.track.curvature_at(distance_ft + ahead))
        radius = 1 / (curvature + 1e-6) + self.track.width_ft
        return float(np.sqrt(self.grip * (radius + 1.6 * ahead)).min())


if __name__ == "__main__":
    chicane.serve(Mppi)

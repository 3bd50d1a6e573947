"""Drives the minimum-time line, and looks ahead for a lane that passes."""

import math

import chicane
import numpy as np

OFFSETS_FT = [0, -4, 4, -8, 8, -16, 16, -24, 24, -36, 36]


class Ant(chicane.Driver):
    grip: float = 0.995
    ticks: int = 36  # how far to look ahead
    room_ft: float = 0.5  # to leave between two cars

    def start(self, session: chicane.Session) -> None:
        self.line = session.track.racing_line(grip=self.grip, margin_ft=1.0)
        self.offset, self.max_speed = 0.0, math.inf

    def drive(self, car: chicane.Car) -> chicane.Answer:
        ranges = [math.dist((car.x_ft, car.y_ft), (it.x_ft, it.y_ft)) for it in car.rivals]
        if min(ranges, default=math.inf) > 300:
            self.offset, self.max_speed = 0.0, math.inf
        elif car.tick % 4 == 0:
            self.choose(car)
        return self.line.follow(car, self.offset, self.max_speed)

    def choose(self, car: chicane.Car) -> None:
        """Tries each lane flat out, lifting and braking, and takes the best."""
        paces = np.maximum([math.inf, car.speed_fps - 2, car.speed_fps - 12, 0], 20)
        offsets, speeds = np.meshgrid(OFFSETS_FT, paces)
        paths = self.line.rollout(car, offsets, speeds, ticks=self.ticks, rivals=True)

        end = {name: values[..., -1] for name, values in paths.items()}
        crowding = (self.room_ft - paths["gap_ft"]).clip(0) @ np.linspace(3, 0.6, self.ticks)
        scores = end["progress_ft"] + 0.5 * end["speed_fps"] - 0.1 * end["damage"] - crowding
        # A near tie goes to the present lane, and then to the line.
        scores += (offsets == self.offset) - 0.02 * abs(offsets)

        best = scores.argmax()
        self.offset, self.max_speed = offsets.flat[best], speeds.flat[best]


if __name__ == "__main__":
    chicane.serve(Ant)

"""A driver on Chicane's kit. The manual's "Your first driver" goes on to beat k1999.

Race it with `chicane race -d THIS_FILE`, or in Python with `chicane.race("kidney", [Ant()])`.
"""

import chicane


class Ant(chicane.Driver):
    # Each number here is a parameter, which entries and `chicane tune` can set.
    grip: float = 0.9

    def start(self, session: chicane.Session) -> None:
        self.line = session.track.racing_line(grip=self.grip, margin_ft=1.0)

    def drive(self, car: chicane.Car) -> chicane.Answer:
        return self.line.follow(car, max_speed_fps=car.safe_speed())


if __name__ == "__main__":
    chicane.serve(Ant)

"""A Chicane driver. It keeps to a lane, and brakes for the corners and cars ahead.

In Chicane's manual, "A driver that needs no package" makes it faster, and
"The protocol" lists what it is told.
Standard output is for replies; print your own messages with file=sys.stderr.
"""

import json
import math
import os
import struct
import sys
from collections.abc import Iterator
from typing import Any

Message = dict[str, Any]

BRAVERY = 0.6  # the share of the tyres' grip that is used
PARAMS = {"bravery": BRAVERY}  # an entry, or `chicane tune`, can set these to other values
GRAVITY = 32.2  # ft/s²
FUEL_PER_FOOT = 0.0005  # lb, on the safe side


def within(low: float, value: float, high: float) -> float:
    return low if value < low else high if value > high else value


class Driver:
    """Drives one practice, qualifying run or race."""

    def __init__(self, session: Message) -> None:
        self.params: Message = {**PARAMS, **session["params"]}
        self.laps: int = session["laps"]
        self.track: Message = session["track"]
        self.width: float = self.track["width_ft"]
        self.segments: list[Message] = self.track["segments"]
        self.grip: float = GRAVITY * session["peak_friction"]

    def drive(self, car: Message) -> Message:
        # On the grass or facing backward, Chicane suggests controls that lead back.
        reply: Message = car["recovery"] or self.race(car)
        if self.needs_fuel(car):
            reply["pit"] = {"fuel_lb": 150, "repair": car["damage"]}
        return reply

    def race(self, car: Message) -> Message:
        speed = car["speed_fps"]
        target = min(self.corner_speed(car), self.traffic_speed(car))
        # Tyres push only by slipping: forwards when the wheel's surface speed, vc, is above the
        # car's, and sideways when the wheel is turned by alpha from the way that the car moves.
        spin = within(-6.0, target - speed, 4.0)
        share = within(-0.95, self.sideways_acceleration(car) / self.grip, 0.95)
        side_slip = math.copysign(2.0 * math.log(1.0 - abs(share)), share)
        return {"alpha_rad": side_slip / speed, "vc_fps": speed + spin}

    def lane(self, car: Message) -> float:
        """Where to drive, in feet from the right wall."""
        return self.width / 2

    def sideways_acceleration(self, car: Message) -> float:
        """What it takes to follow the bend and drift towards the lane. Left is positive."""
        speed: float = car["speed_fps"]
        radius: float = self.segments[car["segment"]]["radius_ft"]
        bend = speed * speed / radius if radius else 0.0
        drift = within(-0.1 * speed, self.lane(car) - car["to_right_ft"], 0.1 * speed)
        return bend + 3.0 * (drift - float(car["cross_speed_fps"]))

    def corner_speed(self, car: Message) -> float:
        """The highest speed from which every corner within braking distance can be taken."""
        grip = self.params["bravery"] * self.grip
        horizon = car["speed_fps"] ** 2 / grip
        index, distance, squared = car["segment"], 0.0, math.inf
        length = car["to_end_ft"] - 0.2 * car["speed_fps"]  # brake a moment early
        while distance < horizon:
            if radius := self.segments[index]["radius_ft"]:
                squared = min(squared, grip * (abs(radius) + 1.6 * max(distance, 0.0)))
            distance += length
            index = (index + 1) % len(self.segments)
            length = self.segments[index]["length_ft"]
        return math.sqrt(squared)

    def traffic_speed(self, car: Message) -> float:
        """The highest speed that keeps clear of the cars in this lane."""
        limit = math.inf
        for other in car["nearby"]:
            if abs(other["to_right_ft"] - car["to_right_ft"]) < 14:
                limit = min(limit, other["speed_fps"] + 0.4 * (other["ahead_ft"] - 40))
        return max(limit, 18.0)

    def needs_fuel(self, car: Message) -> bool:
        """Whether the tank will last neither to the finish nor to the next chance to stop."""
        lap = self.track["length_ft"]
        to_finish = (self.laps - car["laps_done"]) * lap - car["distance_ft"]
        return bool(car["fuel_lb"] < FUEL_PER_FOOT * min(to_finish, 1.3 * lap))


def messages() -> Iterator[Message]:
    """The first is a line of JSON. The rest are packed, which is quicker to read."""
    read = sys.stdin.buffer.read
    session = json.loads(sys.stdin.buffer.readline())
    yield session
    packing = session["packing"]
    car, fields = struct.Struct(packing["car"]), packing["car_fields"]
    usual: Message = dict.fromkeys(fields)
    usual.update(state="running", recovery=None, nearby=())
    while record := read(car.size):
        message = usual.copy()
        message.update(zip(fields, car.unpack(record)))
        if message["nearby_bytes"]:
            others = struct.iter_unpack(packing["nearby"], read(message["nearby_bytes"]))
            message["nearby"] = [dict(zip(packing["nearby_fields"], other)) for other in others]
        if message["json_bytes"]:
            message.update(json.loads(read(message["json_bytes"])))
        yield message


def main() -> None:
    for message in messages():
        tick = message["tick"]
        if tick == -1:
            driver, controls = Driver(message), struct.Struct(message["packing"]["reply"])
            reply: Message = {"protocol": 1, "packed": True, "params": PARAMS}
        else:
            reply = driver.drive(message)
        if len(reply) == 2:  # the controls alone can be packed too
            os.write(1, controls.pack(tick, reply["alpha_rad"], reply["vc_fps"]))
        else:  # flushed at once, as Chicane is waiting for it
            print(json.dumps({"tick": tick, **reply}), flush=True)


if __name__ == "__main__":
    main()

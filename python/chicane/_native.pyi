import os
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypeVar, final

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import disjoint_base

from .driver import Recipe

_Path: TypeAlias = str | os.PathLike[str]
_Texts: TypeAlias = dict[str, str]
_Callable: TypeAlias = tuple[Callable[[NDArray[np.float32]], ArrayLike], str, _Texts]
_Driver: TypeAlias = str | _Callable | Recipe
_Array: TypeAlias = NDArray[np.float64]
_Numbers = TypeVar("_Numbers", float, _Array)
_BatchArgs: TypeAlias = tuple[str, list[Track | str], list[int], _Texts, bool]

__all__ = [
    "VERSION",
    "Acceleration",
    "Answer",
    "Batch",
    "BatchSnapshot",
    "BuiltInPilot",
    "Car",
    "CarState",
    "Controls",
    "Line",
    "Neighbour",
    "PitOrder",
    "Replay",
    "Session",
    "Track",
    "bench",
    "built_in_tracks",
    "compare",
    "league",
    "main",
    "race",
    "save_network",
    "score",
    "season",
    "serve",
    "suite_tracks",
    "tune",
]

VERSION: str

@final
class Track:
    """A built-in track, a file, or a name in a folder of `CHICANE_TRACKS`."""

    def __new__(cls, name: _Path) -> Self: ...
    @staticmethod
    def find_all(name: _Path) -> list[Track]:
        """The track that `name` means or, for a folder, every track in the folder."""

    @staticmethod
    def generate(seed: int, kind: str = "random") -> Track:
        """A circuit that is "random", "narrow" or "flowing", the same for each seed."""

    @property
    def name(self) -> str: ...
    @property
    def length_ft(self) -> float: ...
    @property
    def width_ft(self) -> float: ...
    def points(self, step_ft: float = 10.0) -> dict[str, NDArray[np.float64]]:
        """`distance_ft` and `curvature_per_ft`; `left_ft`, `centre_ft` and `right_ft` as (x, y)."""

    def line(
        self, driver: str = "k1999", surface: int | str | None = None
    ) -> dict[str, NDArray[np.float64]]:
        """`position_ft`, `distance_ft`, `to_right_ft`, `curvature_per_ft` and `speed_fps` of the
        line that a driver plans, from the finish line."""

    def racing_line(
        self,
        grip: float = 0.995,
        margin_ft: float = 1.0,
        *,
        method: Literal["min_time", "k1999"] = "min_time",
        surface: int | str | None = None,
    ) -> Line:
        """The fastest line that uses this share of the tyres' grip, and keeps the car's centre
        `margin_ft` from the walls. `surface` defaults to that of the track's session, or to hard."""

    def line_through(
        self,
        points: ArrayLike | _Path,
        grip: float = 0.995,
        *,
        surface: int | str | None = None,
    ) -> Line:
        """The smooth closed line through (N, 2) points, or through the `x_ft` and `y_ft` of a CSV
        file. A line that leaves the road is a `ValueError`."""

    def to_xy(
        self, distance_ft: _Numbers, to_right_ft: ArrayLike | None = None
    ) -> tuple[_Numbers, _Numbers]:
        """The x and y of a place on the road. `to_right_ft` is 0 at the right wall and `width_ft`
        at the left one, and defaults to the middle."""

    def to_road(
        self, x_ft: _Numbers, y_ft: _Numbers, near_ft: ArrayLike | None = None
    ) -> tuple[_Numbers, _Numbers]:
        """The `distance_ft` and `to_right_ft` of a point. Where the road crosses itself, the part
        that is nearest to the distance `near_ft` is taken."""

    def curvature_at(
        self, distance_ft: _Numbers, to_right_ft: ArrayLike | None = None
    ) -> _Numbers:
        """One over the road's radius, left positive: in its middle, or `to_right_ft` from the right wall."""

    def heading_at(self, distance_ft: _Numbers) -> _Numbers:
        """The road's direction, in radians anticlockwise from the x axis."""

    @property
    def pit_side(self) -> float:
        """1 on the right, -1 on the left."""

    @property
    def pit_entry_ft(self) -> float:
        """A stop is taken only if it is ordered in the 100 ft after this distance."""

    @property
    def pit_exit_ft(self) -> float:
        """The distance at which the pit lane rejoins the road."""

    @property
    def pit_speed_fps(self) -> float:
        """The limit on the pit lane."""

    @property
    def segments(self) -> list[dict[str, float]]:
        """The straights and arcs of the centre line, with the protocol's fields."""

@final
class Line:
    """A closed path with its speeds. Its arrays start at the finish line, and have a value about every 12 ft."""

    @property
    def lap_time_s(self) -> float:
        """The time of a flying lap with a full tank."""

    @property
    def position_ft(self) -> _Array:
        """The points as (x, y)."""

    @property
    def distance_ft(self) -> _Array:
        """Each point's distance from the finish line, along the middle of the road."""

    @property
    def to_right_ft(self) -> _Array:
        """Each point's distance from the right wall."""

    @property
    def curvature_per_ft(self) -> _Array:
        """One over the line's radius, left positive."""

    @property
    def speed_fps(self) -> _Array:
        """The speeds of a flying lap."""

    def to_right_at(self, distance_ft: _Numbers) -> _Numbers:
        """`to_right_ft` at any distance, of any lap."""

    def curvature_at(self, distance_ft: _Numbers) -> _Numbers:
        """`curvature_per_ft` at any distance."""

    def speed_at(self, distance_ft: _Numbers) -> _Numbers:
        """`speed_fps` at any distance."""

    def speed_limit_at(
        self, distance_ft: _Numbers, offset_ft: ArrayLike | None = None
    ) -> _Numbers:
        """The highest speed from which the corners ahead can still be made, on the line or in the
        lane `offset_ft` to its left."""

    def shifted(self, offset_ft: float) -> Line:
        """The lane `offset_ft` to the left, with its own speeds. It makes way smoothly for the walls."""

    def follow(
        self, car: CarState, offset_ft: float = 0.0, max_speed_fps: float = ...
    ) -> Acceleration:
        """Steers to the lane `offset_ft` to the left, and drives at that lane's speed limit or at
        `max_speed_fps`. It takes no notice of other cars. `rollout` follows many offsets at once."""

    def rollout(
        self,
        car: Car,
        offset_ft: ArrayLike,
        max_speed_fps: ArrayLike | None = None,
        *,
        ticks: int = 40,
        rivals: bool = False,
        fields: Sequence[str] | None = None,
    ) -> dict[str, _Array]:
        """`Car.rollout` of candidates that each `follow` one offset and top speed. The two are
        broadcast, and the arrays have their shape and then an axis of ticks."""

    def __deepcopy__(self, _memo: object) -> Self: ...

@final
class Session:
    """One car's practice, qualifying run or race."""

    @property
    def track(self) -> Track:
        """The track, whose lines are planned for this session's surface."""

    @property
    def entry(self) -> int:
        """This car's number, from 0."""

    @property
    def entries(self) -> int:
        """How many cars are entered."""

    @property
    def names(self) -> list[str]:
        """Each entry's name."""

    @property
    def stage(self) -> Literal["practice", "qualifying", "race"]:
        """The kind of session."""

    @property
    def laps(self) -> int:
        """The session's length."""

    @property
    def race_laps(self) -> int:
        """The race's length, during practice and qualifying too."""

    @property
    def surface(self) -> int:
        """0 loose, 1 hard, 2 asphalt."""

    @property
    def peak_friction(self) -> float:
        """The tyres' greatest push, over the car's weight."""

    @property
    def grip_fps2(self) -> float:
        """The largest `Acceleration` that is given."""

    @property
    def noise(self) -> bool:
        """Whether grip varies at random from tick to tick."""

    @property
    def seed(self) -> int:
        """For the driver's own random numbers, so that a race can be repeated."""

    def __deepcopy__(self, _memo: object) -> Self: ...

@disjoint_base
class CarState:
    """Any car on one tick. It does not change, so it can be kept."""

    length_ft: ClassVar[float]
    width_ft: ClassVar[float]
    tank_lb: ClassVar[float]
    max_damage: ClassVar[int]
    max_power_ftlbps: ClassVar[float]
    steering_step_rad: ClassVar[float]
    """The most that `alpha_rad` changes in a tick."""
    tick_s: ClassVar[float]

    @property
    def entry(self) -> int:
        """The car's number, from 0."""

    @property
    def state(
        self,
    ) -> Literal["running", "pit_in", "pit_out", "pit_box", "retired", "absent"]:
        """The rules steer a car that is going into the pits or out of them."""

    @property
    def place(self) -> int:
        """From 1."""

    @property
    def laps_done(self) -> int:
        """-1 until the line is first crossed."""

    @property
    def last_lap_s(self) -> float:
        """0 until a lap has been timed."""

    @property
    def segment(self) -> int:
        """The index in the track's `segments`."""

    @property
    def to_end_ft(self) -> float:
        """What is left of the segment's centre line."""

    @property
    def distance_ft(self) -> float:
        """Past the finish line, along the centre line."""

    @property
    def to_left_ft(self) -> float:
        """From the car's centre to the left wall, negative beyond it."""

    @property
    def to_right_ft(self) -> float:
        """From the car's centre to the right wall, negative beyond it."""

    @property
    def speed_fps(self) -> float:
        """The speed."""

    @property
    def cross_speed_fps(self) -> float:
        """The velocity's part towards the left wall."""

    @property
    def backward(self) -> bool:
        """Whether the car is moving against the track."""

    @property
    def x_ft(self) -> float:
        """The car's centre on the map."""

    @property
    def y_ft(self) -> float:
        """The car's centre on the map, whose y axis points up."""

    @property
    def heading_rad(self) -> float:
        """The direction of the velocity, anticlockwise from the x axis."""

    @property
    def alpha_rad(self) -> float:
        """The wheel's angle as last applied, after all limits."""

    @property
    def vc_fps(self) -> float:
        """The wheel's surface speed as last applied, after all limits."""

    @property
    def forward_accel_fps2(self) -> float:
        """The last tick's acceleration along the velocity, with drag."""

    @property
    def left_accel_fps2(self) -> float:
        """The last tick's acceleration to the left."""

    @property
    def fuel_lb(self) -> float:
        """An empty tank retires the car."""

    @property
    def damage(self) -> int:
        """It adds drag, and over `max_damage` retires the car."""

    @property
    def mass_slugs(self) -> float:
        """The mass, with the fuel."""

    @property
    def grip_fps2(self) -> float:
        """The largest `Acceleration` that is given."""

    @property
    def drag_fps2(self) -> float:
        """The deceleration from still air. An `Acceleration` of this much holds the speed."""

    def forecast(self, ticks: int = 40) -> dict[str, _Array]:
        """Where the champion would expect this car after each tick: `x_ft`, `y_ft`, `speed_fps`,
        `distance_ft`, `to_left_ft` and `to_right_ft`. The cars' habits are learned from a session's
        first forecast on."""

    def __deepcopy__(self, _memo: object) -> Self: ...

@final
class Car(CarState):
    """The driver's own car, and what it sees."""

    @property
    def tick(self) -> int:
        """Ticks since the session began. Those in the pit box are skipped."""

    @property
    def time_s(self) -> float:
        """Seconds since the session began."""

    @property
    def laps_left(self) -> float:
        """From here to the finish."""

    @property
    def session(self) -> Session:
        """What `start` was told."""

    @property
    def cars(self) -> list[CarState]:
        """Every car, by entry."""

    @property
    def rivals(self) -> list[CarState]:
        """The other cars that are moving."""

    @property
    def nearby(self) -> list[Neighbour]:
        """Up to five cars ahead within braking range, nearest first."""

    @property
    def recovery(self) -> Controls | None:
        """Controls that lead back to racing, if the car is off the road, backward or under 15 ft/s."""

    def controls_for(
        self, forward_fps2: _Numbers, left_fps2: _Numbers
    ) -> tuple[_Numbers, _Numbers]:
        """The tyre inverse: the `alpha_rad` and `vc_fps` that an `Acceleration` would become."""

    def acceleration_of(
        self, alpha_rad: _Numbers, vc_fps: _Numbers
    ) -> tuple[_Numbers, _Numbers]:
        """The forward and left acceleration that the tyres give for some controls, drag aside."""

    def safe_speed(self, to_right_ft: ArrayLike | None = None) -> Any:
        """The highest speed from which the car will not run into one ahead, if it makes for
        `to_right_ft` or keeps its own; infinite in clear air. An array gives an array."""

    def rollout(
        self,
        accelerations: ArrayLike,
        *,
        raw: bool = False,
        rivals: bool = False,
        fields: Sequence[str] | None = None,
    ) -> dict[str, _Array]:
        """Drives candidates from the present state, in the real simulator on steady grip.

        `accelerations` has shape (N, ticks, 2): an `Acceleration` for each tick or, if `raw`, the
        `Controls`. With `rivals`, the five nearest cars keep to their forecasts, give slipstreams
        and can be hit.

        The result has an (N, ticks) array of the car after each tick for `x_ft`, `y_ft`,
        `speed_fps`, `distance_ft`, `to_left_ft`, `to_right_ft`, `cross_speed_fps`, `damage` and
        `progress_ft`, which is the distance gained. With `rivals`, `gap_ft` is the room between
        the car and the nearest. `fields` chooses among these and `fuel_lb`, `alpha_rad`, `vc_fps`
        and `heading_rad`.
        """

@final
class Neighbour:
    """A car close ahead, measured from centre to centre along the driver's own velocity."""

    def __deepcopy__(self, _memo: object) -> Self: ...
    @property
    def entry(self) -> int:
        """The car's index in `Car.cars`."""

    @property
    def ahead_ft(self) -> float:
        """Along the driver's velocity."""

    @property
    def right_ft(self) -> float:
        """To the right of that velocity."""

    @property
    def ahead_fps(self) -> float:
        """Negative while the driver is catching up."""

    @property
    def right_fps(self) -> float:
        """How fast `right_ft` grows."""

    @property
    def to_right_ft(self) -> float:
        """The car's own distance from the right wall."""

    @property
    def speed_fps(self) -> float:
        """The car's own speed."""

@final
class PitOrder:
    """Pounds of fuel to add at a stop, and points of damage to repair."""

    def __new__(cls, fuel_lb: float = 0.0, repair: float = 0.0) -> Self: ...
    @property
    def fuel_lb(self) -> float: ...
    @property
    def repair(self) -> int: ...
    def __deepcopy__(self, _memo: object) -> Self: ...

@disjoint_base
class Answer:
    """What `drive` returns: an `Acceleration` or `Controls`. Its attributes can be changed."""

    pit: PitOrder | None
    """A stop, in place of the crew's order. Repeat it until the car's `state` changes."""
    fuel_lb: float | None
    """The starting fuel, in place of the crew's choice. It is read on tick 0."""
    debug: dict[str, Any]
    """By name, a number, `{"line": points}` or `{"points": points}` for replays to show.

    `{"whole_line": points, "speeds_fps": speeds}` is for `chicane line`, which otherwise draws the
    line that the driver follows on tick 0."""
    def __deepcopy__(self, _memo: object) -> Self: ...

@final
class Acceleration(Answer):
    """What the tyres are to give, drag aside. Short of grip or power, turning comes before speeding up."""

    forward_fps2: float
    left_fps2: float
    def __new__(
        cls,
        forward_fps2: float,
        left_fps2: float,
        *,
        pit: PitOrder | None = None,
        fuel_lb: float | None = None,
        debug: dict[str, Any] | None = None,
    ) -> Self: ...

@final
class Controls(Answer):
    """The angle from the velocity to the wheel, left positive, and the wheel's surface speed."""

    alpha_rad: float
    vc_fps: float
    def __new__(
        cls,
        alpha_rad: float,
        vc_fps: float,
        *,
        pit: PitOrder | None = None,
        fuel_lb: float | None = None,
        debug: dict[str, Any] | None = None,
    ) -> Self: ...

@final
class BuiltInPilot:
    def __new__(cls, name: str) -> Self: ...
    @property
    def name(self) -> str: ...
    def start(self, session: Session) -> None: ...
    def drive(self, car: Car) -> Controls: ...

@final
class BatchSnapshot: ...

@final
class Replay:
    def __new__(cls, path: _Path) -> Self: ...
    @property
    def track(self) -> Track: ...
    @property
    def drivers(self) -> list[str]: ...
    @property
    def duration_s(self) -> float: ...
    def telemetry(self, car: str | None) -> dict[str, NDArray[Any]]: ...
    def incidents(self) -> str: ...
    def corners(self, laps: list[str]) -> str: ...
    def laps_page(self, laps: list[str]) -> str: ...
    def page(
        self, from_s: float | None, to_s: float | None, car: str | None
    ) -> str: ...

@final
class Batch:
    def __new__(cls, count: int, arguments: _BatchArgs) -> Self: ...
    @property
    def observation_limits(self) -> list[float]: ...
    @property
    def state_limits(self) -> list[float]: ...
    @property
    def info_lists(self) -> list[tuple[str, int]]: ...
    @property
    def action_size(self) -> int: ...
    @property
    def info_names(self) -> list[str]: ...
    @property
    def interface(self) -> str: ...
    def reset(
        self,
        seeds: Sequence[int | None],
        mask: Sequence[bool] | None = None,
        options: str = "{}",
    ) -> tuple[Any, Any, Any, Any, Any]: ...
    def step(
        self, actions: ArrayLike, autoreset: bool = False
    ) -> tuple[Any, Any, Any, Any, Any]: ...
    def state(self) -> NDArray[np.float32]: ...
    def set_pool(
        self, names: Sequence[str], weights: Sequence[float], reread: Sequence[int]
    ) -> None: ...
    def snapshot(self) -> BatchSnapshot: ...
    def restore(self, snapshot: BatchSnapshot) -> tuple[Any, Any, Any, Any, Any]: ...
    def render(self, index: int) -> NDArray[np.uint8]: ...
    def close(self) -> None: ...

def built_in_tracks() -> list[str]: ...
def race(track: Track, drivers: list[_Driver] | None, texts: _Texts) -> str: ...
def bench(tracks: list[Track], drivers: list[_Driver] | None, texts: _Texts) -> str: ...
def compare(
    tracks: list[Track],
    drivers: list[_Driver],
    texts: _Texts,
    track_names: list[str] | None,
) -> str: ...
def score(driver: _Driver, texts: _Texts) -> str: ...
def suite_tracks() -> list[Track]:
    """The tracks of `score`. Time a driver on them, and train it elsewhere."""

def tune(
    tracks: list[Track],
    driver: _Driver,
    rivals: list[_Driver],
    texts: _Texts,
) -> str: ...
def season(
    tracks: list[Track] | None, drivers: list[_Driver], texts: _Texts
) -> str: ...
def league(
    folder: _Path,
    tracks: list[Track] | None,
    drivers: list[str],
    entry_folders: list[_Path],
    texts: _Texts,
) -> str: ...
def save_network(path: _Path, network: str, texts: _Texts) -> None: ...
def serve(driver: _Driver, divert: Callable[[], object]) -> None: ...
def main(arguments: list[str]) -> int: ...

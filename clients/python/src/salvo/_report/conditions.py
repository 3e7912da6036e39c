"""What a report assumes about the shooter and the target."""

from dataclasses import dataclass

UNITS_PER_METRE = {"m": 1.0, "cm": 100.0, "in": 1 / 0.0254, "ft": 1 / 0.3048}
DEFAULT_RANGES = {
    "m": (5, 10, 25, 50),
    "cm": (500, 1000, 2500, 5000),
    "in": (200, 400, 1000, 2000),
    "ft": (15, 30, 75, 150),
}
DEFAULT_RPM = 600
DEFAULT_ROUNDS = 30
MOST_ROUNDS = 4096
USUAL_REACTION_SECONDS = 0.15


@dataclass(frozen=True, kw_only=True)
class Conditions:
    unit: str
    ranges: tuple[float, ...]
    max_distance: float
    health: float
    aim: str
    aim_error_degrees: float
    aim_scatter_degrees: float
    reaction_seconds: float
    lead: float
    recoil_control: float
    spread_scale: float
    skill: float
    target_speed: float
    strafe_seconds: float
    trials: int
    seed: int

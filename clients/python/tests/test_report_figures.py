"""What the report measures, against geometry and the weapons' own definitions."""

import math

import numpy as np
import pytest
from world import REPOSITORY, ball

import salvo
from salvo import v1
from salvo._report import armoury, options, table
from salvo._report.findings import measure
from salvo._report.firing_range import FiringRange, Outcome
from salvo._report.target import Target, soldier, trace_silhouette

BALL = Target("ball", ball(1), v1.Space())
SOLDIER = soldier(1)


@pytest.fixture
def findings_of(server):
    with salvo.Client(server.address) as client:

        def findings_of(weapon, *arguments, target=BALL, **entry):
            given = ["-", "-o", "-", "--ranges", "20", "--trials", "20", *arguments]
            conditions = options.conditions_from(options.make_parser().parse_args(given))
            entry = armoury.Entry("gun", "gun", "gun.json", v1.Weapon(**weapon), **entry)
            firing = FiringRange(client, entry, target, conditions)
            return measure(client, firing, conditions, lambda: None)

        yield findings_of


def doubled(*fields):
    return [{"modifiers": [{"field": field, "multiply": 2} for field in fields]}]


def test_a_cone_on_a_ball_has_its_closed_form_at_every_distance(findings_of):
    weapon = {"range": 30, "damage": 10, "spread": {"cone": {"half_angle_degrees": 5}}}
    findings = findings_of(weapon, "--trials", "2000", rounds=1)
    for distance, point in findings.points.items():
        fraction = (1 - math.cos(math.asin(1 / distance))) / (1 - math.cos(math.radians(5)))
        expected = min(fraction, 1) if distance <= 30 else 0
        if not 30 < distance < 31:
            assert point.first_round.hit.chance == pytest.approx(expected, abs=0.045)  # 4 sigma.
    assert {30, 32} <= findings.points.keys()

    impacts = findings.first_rounds[20]
    radii = np.hypot(*impacts.places.T)
    assert radii.max() == pytest.approx(20 * math.tan(math.radians(5)), rel=0.02)
    np.testing.assert_array_equal(
        impacts.outcomes == Outcome.HIT, radii < math.tan(math.asin(0.05)) * 20
    )


@pytest.mark.parametrize(
    ("arguments", "rounds"), [((), 4), (("--aim", "head"), 2), (("--health", "200"), 7)]
)
def test_time_to_kill_counts_the_gaps_between_rounds(findings_of, arguments, rounds):
    findings = findings_of({"range": 100, "damage": 30}, *arguments, target=SOLDIER, rpm=120)
    point = findings.points[20]
    assert table.kill_seconds(point.burst) == (0.5 * (rounds - 1),) * 3
    assert table.rounds_to_kill(findings.range.entry, point) == rounds


def test_skill_and_speed_set_the_tilt(findings_of):
    weapon = {"range": 100, "tilt": {"max_degrees": 8, "defense_per_speed": 5}}
    findings = findings_of(weapon, "--skill", "30", "--target-speed", "2", "--seed", "3")
    widest = np.hypot(*findings.first_rounds[20].places.T).max()
    assert widest == pytest.approx(20 * math.tan(math.radians(8 * 10 / (10 + 30))), rel=0.03)


def test_the_diamond_has_the_attachments_and_the_first_rounds_extra(findings_of):
    recoil = {"top_degrees": 1, "left_degrees": -0.2, "right_degrees": 0.4, "side_degrees": 0.5}
    recoil |= {"recovery_seconds": 1, "pattern": [{"up_degrees": 3}, {}]}
    weapon = {"range": 100, "recoil": recoil, "attachments": doubled("recoil.top_degrees")}
    kicks = findings_of(weapon, "--recoil-control", "0.5", rounds=5).kicks
    for round_number, lift in ((1, 3), (5, 0)):
        np.testing.assert_allclose(kicks[round_number].min(axis=0), (-0.2, lift), atol=0.1)
        np.testing.assert_allclose(kicks[round_number].max(axis=0), (0.4, 2 + lift), atol=0.1)


@pytest.mark.parametrize(("control", "step_degrees"), [("0", 1), ("0.75", 0.25), ("1", 0)])
def test_a_burst_climbs_by_what_is_not_pulled_back(findings_of, control, step_degrees):
    recoil = {"top_degrees": 0.5, "bottom_degrees": 0.5, "side_degrees": 0.5, "max_degrees": 2}
    recoil |= {"pattern": [{"up_degrees": 0.5}], "recovery_delay_seconds": 1, "recovery_seconds": 1}
    findings = findings_of({"range": 100, "recoil": recoil}, "--recoil-control", control, rounds=4)
    heights = 20 * np.tan(np.radians(step_degrees * np.array([0, 1, 2, 2])))
    np.testing.assert_allclose(findings.bursts[20].path[:, 1], heights, atol=1e-4)
    assert findings.bursts[20].rounds[:5].tolist() == [1, 2, 3, 4, 1]


@pytest.mark.parametrize("more", [{}, {"reticle": {"up_degrees": 3, "right_degrees": 1}}])
def test_the_assist_circles_widen_and_fade_as_defined(findings_of, more):
    assist = {"critical_degrees": 0.5, "hit_degrees": 1, "pull_degrees": 4, "per_ray": bool(more)}
    assist |= {"sticky_inner_degrees": 3, "sticky_outer_degrees": 6}
    assist |= {"effective_range": 20, "falloff_range": 30}
    weapon = {"range": 100, "assist": assist, "attachments": doubled("assist.hit_degrees")}
    findings = findings_of(weapon | more)
    spans = np.interp(findings.circle_distances, [0, 20, 30], [0, 20, 0])
    for radii, degrees in zip(findings.circles.values(), (0.5, 2, 4, 3, 6), strict=True):
        np.testing.assert_allclose(radii, spans * math.tan(math.radians(degrees)), atol=0.002)


def test_the_assist_circles_are_found_both_near_and_very_far(findings_of):
    weapon = {"range": 9000, "assist": {"hit_degrees": 30, "effective_range": 9000}}
    findings = findings_of(weapon, "--ranges", "0.5,1000")
    radii = findings.circle_distances * math.tan(math.radians(30))
    np.testing.assert_allclose(findings.circles["Hit"], radii, rtol=1e-3)


def test_rays_that_fall_short_are_not_drawn(findings_of):
    findings = findings_of({"range": 15, "damage": 1}, "--ranges", "15.5,20")
    assert (findings.first_rounds[15.5].outcomes == Outcome.HIT).all()
    assert len(findings.first_rounds[15.5].places) > 0 == len(findings.first_rounds[20].places)


def test_assist_makes_up_for_an_aim_that_is_off(findings_of):
    plain = {"range": 100, "damage": 1}
    assisted = plain | {"assist": {"hit_degrees": 2, "effective_range": 50}}
    for weapon, chance in ((plain, 0), (assisted, 1)):
        findings = findings_of(weapon, "--aim-error", "4")  # The ball covers 2.87 degrees.
        assert findings.points[20].first_round.hit.chance == chance
    assert list(findings.circles) == ["Hit"]


@pytest.mark.parametrize("up", [v1.UP_AXIS_Y, v1.UP_AXIS_Z])
@pytest.mark.parametrize("left_handed", [False, True])
def test_right_is_right_and_up_is_up_in_every_space(findings_of, server, up, left_handed):
    top = v1.Vec3(y=3) if up == v1.UP_AXIS_Y else v1.Vec3(z=3)
    body = v1.Body(parts=[v1.Part(capsule=v1.Capsule(a=v1.Vec3(), b=top, radius=0.5))])
    target = Target("post", body, v1.Space(up=up, left_handed=left_handed))
    findings = findings_of({"range": 100, "reticle": {"right_degrees": 1}}, target=target)
    expected = (20 * math.tan(math.radians(1)), 1.5)
    np.testing.assert_allclose(findings.first_rounds[20].places[0], expected, atol=1e-4)
    with salvo.Client(server.address) as client:
        extent = trace_silhouette(client, target).extent
    assert extent == pytest.approx((-0.5, 0.5, -0.5, 3.5), abs=0.02)


def test_every_example_is_read_in_its_files_order():
    files = [armoury.read_weapon_file(str(path)) for path in REPOSITORY.glob("examples/weapons/*")]
    names = [entry.label for entry in armoury.list_entries(files)]
    consoles = [name.removeprefix("console-") for name in names if name.startswith("console-")]
    assert consoles == ["sniper-rifle", "battle-rifle", "submachine-gun", "shotgun"]


def test_a_projectile_is_aimed_high_and_its_flight_adds_time_but_no_rounds(findings_of):
    flight = {"speed": 20, "gravity": 10, "lifetime_seconds": 5}
    findings = findings_of({"range": 200, "damage": 30, "projectile": flight})
    assert findings.range.reach == pytest.approx(20**2 / 10, rel=0.03)
    point = findings.points[20]
    assert point.first_round.hit.chance == 1
    assert table.rounds_to_kill(findings.range.entry, point) == 4
    flight_seconds = 19 / (20 * math.cos(math.radians(15)))
    assert table.kill_seconds(point.burst)[0] == pytest.approx(0.3 + flight_seconds, abs=0.02)
    assert (findings.first_rounds[20].outcomes == Outcome.HIT).all()
    assert np.abs(findings.first_rounds[20].places).max() < 0.4


def test_the_weapons_own_rate_and_reload_count_with_its_attachments(findings_of):
    weapon = {"range": 100, "damage": 20, "rounds_per_minute": 120, "magazine": 2}
    weapon |= {"reload_seconds": 3, "attachments": doubled("rounds_per_minute", "magazine")}
    findings = findings_of(weapon)
    assert (findings.range.entry.rpm, findings.range.entry.magazine) == (240, 4)
    assert table.kill_seconds(findings.points[20].burst)[0] == 3 * 0.25 + 3


def test_a_strafing_target_is_missed_from_each_turn_until_the_shooter_reacts(findings_of):
    arguments = ["--target-speed", "10", "--strafe-seconds", "0.4", "--trials", "4000"]
    # The aim and the ball part at 20 a second, so by its radius after 0.05 s.
    for more, reaction in (([], 0.15), (["--reaction", "0.25"], 0.25), (["--reaction", "0"], 0.05)):
        point = findings_of({"range": 100, "damage": 1}, *arguments, *more, rounds=1).points[40]
        assert point.first_round.hit.chance == pytest.approx(1 - (reaction - 0.05) / 0.4, abs=0.03)


def test_a_falloff_step_is_sampled_on_both_sides(findings_of):
    falloff = [{"distance": 6.5, "scale": 1}, {"distance": 6.501, "scale": 0.5}]
    weapon = {"range": 100, "damage": 10, "falloff": falloff}
    points = findings_of(
        weapon | {"attachments": doubled("falloff[*].distance")}, target=SOLDIER
    ).points
    full = max(at for at, point in points.items() if point.first_round.mean_damage == 10)
    half = min(at for at, point in points.items() if point.first_round.mean_damage == 5)
    assert 13 <= full < half < 14

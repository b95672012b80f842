"""The safety rules on a made-up clock, where their timing can be checked exactly."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodbot import GoodbotError
from goodbot.worlds.robot.driving import STILL, Action, Velocity
from goodbot.worlds.robot.guard import Guard, Hazard
from goodbot.worlds.robot.messages import CameraClock
from goodbot.worlds.robot.settings import RobotSettings

SETTINGS = RobotSettings(address="ws://127.0.0.1:1")
TICK_S = 1 / 30


class Bench:
    """A healthy robot whose parts can be switched off."""

    def __init__(self, settings=SETTINGS):
        self.guard, self.now_s, self.sent = Guard(settings), 0.0, STILL
        self.guard.link_fault = None
        self.working = {"camera", "odometry", "bumper", "program", "wheels"}
        self.hazards = frozenset()
        self.tick()
        self.guard.release(self.now_s)

    def tick(self, action=Action.FORWARD):
        self.now_s += TICK_S
        if "camera" in self.working:
            self.guard.picture_taken_s = self.now_s
        if "odometry" in self.working:
            self.guard.hear_odometry(self.sent if "wheels" in self.working else STILL, self.now_s)
        if "bumper" in self.working:
            self.guard.hear_hazards(self.hazards, self.now_s)
        if "program" in self.working:
            self.guard.want(SETTINGS.drive().velocity(action), self.now_s)
        command = self.guard.command(self.now_s)
        self.sent = command or STILL
        return command

    def run(self, seconds, action=Action.FORWARD):
        return [self.tick(action) for _ in range(round(seconds / TICK_S))]


@pytest.mark.parametrize("part", ["camera", "program"])
def test_zero_follows_within_200_ms(part):
    bench = Bench()
    assert bench.run(1)[-1] == Velocity(0.1, 0)
    bench.working.remove(part)
    assert bench.run(0.2 - TICK_S)[-1] == STILL


@pytest.mark.parametrize("part", ["camera", "odometry", "bumper", "program"])
def test_a_part_that_comes_back_does_not_restart_the_robot(part):
    bench = Bench()
    bench.run(1)
    bench.working.remove(part)
    bench.run(1.2)
    bench.working.add(part)
    assert set(bench.run(2)) <= {STILL, None}
    bench.guard.release(bench.now_s)
    assert bench.run(1)[-1] == Velocity(0.1, 0)


def test_a_bump_between_two_commands_still_halts():
    bench = Bench()
    bench.run(1)
    bench.guard.hear_hazards(frozenset({Hazard.BUMP}), bench.now_s)
    assert bench.tick() == STILL
    assert "bumper" in bench.guard.halted


def test_a_halt_repeats_zero_and_then_leaves_the_topic_free():
    bench = Bench()
    bench.run(1)
    bench.guard.halt("paused", bench.now_s)
    commands = bench.run(1)
    assert commands[:14] == [STILL] * 14
    assert commands[-1] is None


def test_zeros_that_a_silent_link_swallowed_are_sent_again_on_the_next_one():
    bench = Bench()
    bench.run(1)
    bench.working.clear()
    assert bench.run(2)[-1] is None
    bench.guard.hear_link(bench.now_s)
    assert bench.run(0.4) == [STILL] * 12


def test_a_robot_with_no_bumper_must_say_so():
    guard = Guard(SETTINGS)
    guard.link_fault, guard.picture_taken_s = None, 0.0
    guard.hear_odometry(STILL, 0.0)
    with pytest.raises(GoodbotError, match="hazard_topic"):
        guard.release(0.0)
    bench = Bench(SETTINGS.model_copy(update={"hazard_topic": ""}))
    bench.working.remove("bumper")
    assert bench.run(3)[-1] == Velocity(0.1, 0)


@pytest.mark.parametrize(
    ("obeyed_s", "hazards", "cause"), [(0, (), "message type"), (1, (), "stuck"), (1, (0,), "backup limit")]
)
def test_commands_without_effect_name_their_likely_cause(obeyed_s, hazards, cause):
    bench = Bench()
    bench.run(obeyed_s)
    bench.working.remove("wheels")
    bench.hazards = frozenset(hazards)
    bench.run(2, Action.BACK)
    assert cause in bench.guard.halted


@given(st.lists(st.tuples(st.sampled_from(Action), st.integers(1, 12)), max_size=30))
def test_speed_and_acceleration_stay_capped_and_a_healthy_robot_is_never_halted(held_actions):
    bench, before = Bench(), STILL
    for action, frames in held_actions:
        for command in bench.run(frames * TICK_S, action):
            assert abs(command.forward_m_s) <= 0.1
            assert abs(command.turn_rad_s) <= 0.5
            assert abs(command.forward_m_s - before.forward_m_s) <= 0.9 * TICK_S + 1e-9
            assert abs(command.turn_rad_s - before.turn_rad_s) <= 5 * TICK_S + 1e-9
            before = command
    assert bench.guard.halted is None


def test_a_pictures_age_is_found_whatever_the_robots_clock_says():
    clock = CameraClock()
    assert clock.taken_s(5000.0, 10.0) == pytest.approx(10.0)
    assert clock.taken_s(5000.1, 10.6) == pytest.approx(10.1, abs=0.001)
    assert clock.taken_s(4999.5, 10.7) == pytest.approx(10.7), "the robot's clock was set back"
    assert clock.taken_s(0, 20.0) == 20.0
    assert clock.taken_s(0, 21.0) == 21.0


def test_clock_drift_is_not_taken_for_lateness():
    clock = CameraClock()
    ages = [second - clock.taken_s(1 + second * 0.9999, second) for second in range(7200)]
    assert max(ages) < 0.001

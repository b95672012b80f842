"""The real robot's environment, over a real loopback WebSocket to the stand-in."""

import json
import subprocess
import sys
import time
from contextlib import suppress

import gymnasium as gym
import numpy as np
import pytest
from websockets.sync.client import connect

from goodbot import GoodbotError, Shielded, make_learner
from goodbot.workflows.live import LiveLesson
from goodbot.workflows.teach import Lesson
from goodbot.worlds.robot.check import check_robot
from goodbot.worlds.robot.driving import STILL, Action
from goodbot.worlds.robot.guard import Hazard
from goodbot.worlds.robot.settings import RobotSettings
from goodbot.worlds.robot.simulated import SimulatedTurtleBot
from goodbot.worlds.robot.stand_in import StandIn


@pytest.fixture
def bridge():
    with StandIn() as stand_in:
        yield stand_in


def settings_for(bridge, **changes):
    # The longest camera timeout, so that a loaded machine does not halt the robot by itself.
    return RobotSettings(address=bridge.address, camera_timeout_s=1, **changes)


def open_robot(bridge, **changes):
    env = gym.make("goodbot/RosTurtleBot-v0", settings=settings_for(bridge, **changes))
    env.reset()
    return env


@pytest.fixture
def robot(bridge):
    with open_robot(bridge) as env:
        yield env


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(1 / 30)
    return result


def try_release(env):
    with suppress(GoodbotError):
        env.unwrapped.release()
        return True


def get_moving(env, bridge):
    wait_until(lambda: try_release(env))
    wait_until(lambda: env.step(Action.FORWARD) and bridge.velocity.forward_m_s == 0.1)


def drive_until_halted(env, action=Action.FORWARD):
    return wait_until(lambda: env.step(action)[4].get("halted"))


def assert_stays_stopped(env, bridge):
    """Zero was sent, rather than the base timing out, and more steps move nothing."""
    wait_until(lambda: bridge.commands[-1][1] == STILL)
    since = len(bridge.commands)
    for _ in range(8):
        assert env.step(Action.FORWARD)[3]
        time.sleep(1 / 30)
    assert all(velocity == STILL for _, velocity in bridge.commands[since:])


def test_it_starts_paused(robot, bridge):
    for _ in range(8):
        assert robot.step(Action.FORWARD)[3:] == (True, {"halted": "The robot is paused."})
        time.sleep(1 / 30)
    assert bridge.commands == []


@pytest.mark.parametrize("kind", ["Twist", "TwistStamped"])
def test_both_message_types_drive_it_and_closing_stops_it(kind):
    with StandIn(kind) as bridge:
        start = bridge.room.position
        with open_robot(bridge, command_type=kind) as env:
            get_moving(env, bridge)
            wait_until(lambda: env.step(Action.FORWARD) and bridge.room.position[1] < start[1] - 0.02)
        wait_until(lambda: bridge.commands[-1][1] == STILL)
        assert bridge.rejected == []


def test_its_features_match_the_simulators(robot, bridge):
    simulated = SimulatedTurtleBot()
    simulated.reset(seed=0)
    simulated.room = bridge.room
    expected = simulated.place("cylinder", None)
    assert robot.observation_space == simulated.observation_space
    assert robot.action_space == simulated.action_space
    assert expected.max() > 0.4
    np.testing.assert_allclose(robot.reset()[0], expected, atol=0.2)


def test_a_halt_lasts_until_release(robot, bridge):
    get_moving(robot, bridge)
    robot.unwrapped.halt()
    robot.reset()
    assert_stays_stopped(robot, bridge)
    get_moving(robot, bridge)


def test_zero_goes_out_when_the_caller_hangs(robot, bridge):
    get_moving(robot, bridge)
    wait_until(lambda: bridge.commands[-1][1] == STILL)


@pytest.mark.parametrize(("hazard", "word"), [(Hazard.BUMP, "bumper"), (Hazard.CLIFF, "drop")])
def test_a_hazard_halts_it_even_after_it_has_passed(robot, bridge, hazard, word):
    get_moving(robot, bridge)
    bridge.hazards = {hazard}
    assert word in drive_until_halted(robot)
    with pytest.raises(GoodbotError, match=word):
        robot.unwrapped.release()
    bridge.hazards = set()
    assert_stays_stopped(robot, bridge)


@pytest.mark.parametrize(
    ("fault", "value", "words"), [("camera_on", False, "No fresh picture"), ("camera_delay_s", 1.2, "late")]
)
def test_missing_or_late_pictures_halt_it(robot, bridge, fault, value, words):
    get_moving(robot, bridge)
    setattr(bridge, fault, value)
    assert "picture" in drive_until_halted(robot).lower()
    assert_stays_stopped(robot, bridge)
    time.sleep(0.5)  # By now the late pictures are arriving steadily.
    with pytest.raises(GoodbotError, match=words):
        robot.unwrapped.release()


def test_nothing_is_replayed_after_a_cut_link(robot, bridge):
    get_moving(robot, bridge)
    bridge.online = False
    assert "No link" in drive_until_halted(robot, Action.LEFT)
    for _ in range(100):
        robot.step(Action.BACK)
    since = len(bridge.commands)
    bridge.online = True
    wait_until(lambda: robot.unwrapped._link.fault() is None)
    assert robot.step(Action.BACK)[3]
    time.sleep(0.2)
    assert all(velocity == STILL for _, velocity in bridge.commands[since:])
    get_moving(robot, bridge)


def test_a_wrong_message_type_is_found_by_odometry(bridge):
    with open_robot(bridge, command_type="Twist") as env:
        wait_until(lambda: try_release(env))
        assert 'try command_type = "TwistStamped"' in drive_until_halted(env)
    assert bridge.commands == []
    assert "not geometry_msgs/Twist" in bridge.rejected[0]


def test_a_shield_decides_what_is_sent(robot, bridge):
    env = Shielded(robot, {"kind": "action_limit", "high": 3})
    env.reset()
    wait_until(lambda: try_release(env))
    wait_until(lambda: env.step(Action.RIGHT) and len(bridge.commands) > 10)
    assert min(velocity.turn_rad_s for _, velocity in bridge.commands) >= 0


@pytest.mark.parametrize("error", ["RuntimeError", "KeyboardInterrupt"])
def test_a_program_that_dies_sends_zero(bridge, error):
    program = f"""
import time
from goodbot.worlds.robot.ros import RobotSettings, RosTurtleBot
env = RosTurtleBot(RobotSettings(address="{bridge.address}", camera_timeout_s=1))
env.reset()
env.release()
for _ in range(15):
    time.sleep(1 / 30)
    env.step(1)
raise {error}
"""
    assert error in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert any(velocity != STILL for _, velocity in bridge.commands)
    wait_until(lambda: bridge.commands[-1][1] == STILL)


def test_the_check_reports_without_sending_a_command(bridge):
    findings = {finding.subject: finding for finding in check_robot(settings_for(bridge), listen_s=0.5)}
    assert [subject for subject, finding in findings.items() if not finding.ok] == ["cylinder"]
    assert findings["ball"].detail == "In view, far and on the left."
    assert bridge.commands == bridge.rejected == []


def test_the_check_names_the_right_type_and_topic(bridge, monkeypatch):
    monkeypatch.setattr("goodbot.worlds.robot.link.CONNECT_TIMEOUT_S", 2.5)
    findings = check_robot(settings_for(bridge, command_type="Twist", odometry_topic="/odometry"), listen_s=0.3)
    failed = {finding.subject: finding.detail for finding in findings if finding.ok is False}
    assert list(failed) == ["commands", "odometry"]
    assert 'command_type = "TwistStamped"' in failed["commands"]
    assert failed["odometry"].endswith(": /odom.")


def test_the_check_notes_pictures_that_are_always_late(bridge):
    bridge.camera_delay_s = 1.6
    findings = {finding.subject: finding for finding in check_robot(settings_for(bridge), listen_s=0.3)}
    assert "behind odometry" in findings["delay"].detail


def test_a_robot_that_does_not_answer_is_one_line(bridge, monkeypatch):
    monkeypatch.setattr("goodbot.worlds.robot.link.CONNECT_TIMEOUT_S", 1.5)
    bridge.online = False
    env = gym.make("goodbot/RosTurtleBot-v0", settings=settings_for(bridge))
    with env, pytest.raises(GoodbotError, match=r"link to ws://127|No fresh picture"):
        env.reset()


VECTOR = {"x": 0.1, "y": 0, "z": 0}
TWIST = {"linear": VECTOR, "angular": VECTOR}


@pytest.mark.parametrize(
    "body",
    [
        TWIST,
        {"header": {"frame_id": "", "seq": 1}, "twist": TWIST},
        {"header": {"frame_id": ""}, "twist": {**TWIST, "linear": {**VECTOR, "x": "0.1"}}},
    ],
)
def test_the_stand_in_rejects_malformed_commands(bridge, body):
    with connect(bridge.address, proxy=None) as client:
        client.send(json.dumps({"op": "advertise", "topic": "/cmd_vel", "type": "geometry_msgs/TwistStamped"}))
        client.send(json.dumps({"op": "publish", "topic": "/cmd_vel", "msg": body}))
        wait_until(lambda: bridge.rejected)
    assert bridge.commands == []


def test_closing_ends_on_zero_however_the_threads_take_turns(robot, bridge, monkeypatch):
    get_moving(robot, bridge)
    link = robot.unwrapped._link
    halt = link.halt
    monkeypatch.setattr(link, "halt", lambda: (robot.step(Action.FORWARD), time.sleep(0.1), halt()))
    robot.close()
    assert bridge.commands[-1][1] == STILL


def test_a_stopped_lesson_is_not_started_by_show_and_keeps_no_order_for_later(robot):
    learner = make_learner(robot.observation_space, robot.action_space, "coach")
    live = LiveLesson(Lesson(robot, learner), robot.unwrapped.pace)
    wait_until(lambda: robot.unwrapped._link.fault() is None)
    live.show()
    assert not live.running
    assert "halted" in robot.step(Action.FORWARD)[4]
    live.drive(Action.BACK)
    live.start()
    live.beat(0.0)
    assert live.lesson.move.chosen_by == "agent"
    live.show()
    assert live.showing

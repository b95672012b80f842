"""What a real robot can be seen and heard to do, found without sending it any command."""

import math
import time
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

from goodbot.errors import GoodbotError
from goodbot.worlds.robot.features import SHAPE
from goodbot.worlds.robot.link import Link
from goodbot.worlds.robot.messages import sensor_types
from goodbot.worlds.robot.room import ITEMS
from goodbot.worlds.robot.settings import RobotSettings


class Finding(NamedTuple):
    """One line of the report. `ok` is `None` for something that is worth knowing but stops no lesson."""

    subject: str
    ok: bool | None
    detail: str


def check_robot(settings: RobotSettings, listen_s: float = 3.0) -> list[Finding]:
    """Listen for a while and report on the link, each topic and each item."""
    with closing(Link(settings, listen_only=True)) as link:
        try:
            link.wait_for_view()
        except GoodbotError as error:
            if not link.connected:
                return [Finding("link", False, str(error))]
        time.sleep(listen_s)
        fault = link.fault()
    findings = [Finding("link", True, f"rosbridge answers at {settings.address}."), _commands(link)]
    for subject, (topic, kind) in zip(("camera", "odometry", "hazards"), sensor_types(settings).items(), strict=False):
        findings.append(_sensor(link, subject, topic, kind))
    if not settings.hazard_topic:
        findings.append(Finding("hazards", None, "hazard_topic is empty, so no bump or drop will stop the robot."))
    findings += [*_steady_delay(link), *_items(link)]
    if all(finding.ok is not False for finding in findings):
        findings.append(Finding("ready", fault is None, fault or "Nothing forbids moving."))
    return findings


def _topics_of(link: Link, *kinds: str) -> dict[str, str]:
    """The robot's topics of these types. ROS 2 lists `pkg/Type` as `pkg/msg/Type`."""
    listed = {topic: kind.replace("/msg/", "/") for topic, kind in (link.topic_types or {}).items()}
    return {topic: kind for topic, kind in listed.items() if kind in kinds}


def _commands(link: Link) -> Finding:
    topic, expected = link.settings.command_topic, link.settings.command_type
    if link.topic_types is None:
        return Finding("commands", None, f"rosapi did not answer, so the type of {topic} is unchecked.")
    candidates = _topics_of(link, "geometry_msgs/Twist", "geometry_msgs/TwistStamped")
    if topic not in candidates:
        others = ", ".join(candidates) or "none"
        return Finding("commands", False, f"{topic} takes no velocities. Topics that do: {others}.")
    actual = candidates[topic].removeprefix("geometry_msgs/")
    if actual != expected:
        return Finding("commands", False, f'{topic} takes {actual}. Set command_type = "{actual}".')
    return Finding("commands", True, f"{topic} takes {actual}. None was sent.")


def _sensor(link: Link, subject: str, topic: str, kind: str) -> Finding:
    gaps_s = [later - earlier for earlier, later in pairwise(link.arrivals_s[topic])]
    if not gaps_s:
        others = ", ".join(other for other in _topics_of(link, kind) if other != topic) or "none found"
        return Finding(subject, False, f"Nothing on {topic}. Other topics of type {kind}: {others}.")
    detail = f"{len(gaps_s) / sum(gaps_s):.0f} a second on {topic}; the longest gap was {max(gaps_s):.2f} s."
    if subject == "camera" and max(gaps_s) > link.settings.camera_timeout_s:
        return Finding(subject, False, f"{detail} That would halt it: improve the link or raise camera_timeout_s.")
    return Finding(subject, True, detail)


def _steady_delay(link: Link) -> list[Finding]:
    """A delay that never changes cannot be told from a clock that is set wrong, so the guard does not halt on it."""
    settings, lags_s = link.settings, link.lags_s
    late_s = lags_s.get(settings.camera_topic, -math.inf) - lags_s.get(settings.odometry_topic, math.inf)
    if late_s <= settings.camera_timeout_s:
        return []
    detail = f"Pictures are stamped {late_s:.2f} s behind odometry: they are late, or the robot's two clocks differ."
    return [Finding("delay", None, detail)]


def _items(link: Link) -> list[Finding]:
    if link.view is None:
        return []
    findings = []
    for item, scales in zip(ITEMS, link.view.features.reshape(SHAPE), strict=True):
        strengths = scales.sum(axis=0)
        if strengths.max() < 0.5:
            findings.append(Finding(item, None, "Not in view. If it should be, run `goodbot robot colours`."))
        elif strengths.min() > 0.5:
            findings.append(Finding(item, None, "Its colour is all across the picture. Run `goodbot robot colours`."))
        else:
            window = strengths @ range(len(strengths)) / strengths.sum()
            side = "on the left" if window < 2.25 else "on the right" if window > 3.75 else "ahead"
            findings.append(Finding(item, True, f"In view, {'near' if scales[2].max() > 0.5 else 'far'} and {side}."))
    return findings

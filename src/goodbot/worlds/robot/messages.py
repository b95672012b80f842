"""The rosbridge messages that goodbot sends, and the parts of ROS messages that it reads."""

import base64
import math
from typing import Any

import simplejpeg

from goodbot.worlds.robot.camera import Picture
from goodbot.worlds.robot.driving import Velocity
from goodbot.worlds.robot.settings import RobotSettings

Message = dict[str, Any]

LIST_TOPICS: Message = {"op": "call_service", "service": "/rosapi/topics"}

_LEAST_WIDTH = 160
_CLOCK_DRIFT = 0.001


def sensor_types(settings: RobotSettings) -> dict[str, str]:
    """The type of each topic that is listened to."""
    types = {
        settings.camera_topic: "sensor_msgs/CompressedImage",
        settings.odometry_topic: "nav_msgs/Odometry",
        settings.hazard_topic: "irobot_create_msgs/HazardDetectionVector",
    }
    return {topic: kind for topic, kind in types.items() if topic}


def subscriptions(settings: RobotSettings) -> list[Message]:
    """Only the newest picture and odometry matter, but no hazard message may be dropped."""
    return [
        {"op": "subscribe", "topic": topic, "type": kind, "queue_length": int(topic != settings.hazard_topic)}
        for topic, kind in sensor_types(settings).items()
    ]


def advertisement(settings: RobotSettings) -> Message:
    """What rosbridge needs before it will pass commands on. By default it would keep 100 for a base that joins late."""
    kind = f"geometry_msgs/{settings.command_type}"
    return {"op": "advertise", "topic": settings.command_topic, "type": kind, "queue_size": 1}


def command(settings: RobotSettings, velocity: Velocity) -> Message:
    """A header has no stamp, so that rosbridge fills it in from the robot's own clock."""
    body: Message = {
        "linear": {"x": velocity.forward_m_s, "y": 0.0, "z": 0.0},
        "angular": {"x": 0.0, "y": 0.0, "z": velocity.turn_rad_s},
    }
    if settings.command_type == "TwistStamped":
        body = {"header": {"frame_id": "base_link"}, "twist": body}
    return {"op": "publish", "topic": settings.command_topic, "msg": body}


def measured_velocity(odometry: Message) -> Velocity:
    """The velocity in a `nav_msgs/Odometry`."""
    twist = odometry["twist"]["twist"]
    return Velocity(float(twist["linear"]["x"]), float(twist["angular"]["z"]))


def stamp_s(message: Message) -> float:
    """When a message was made, on its maker's clock."""
    stamp = message["header"]["stamp"]
    return float(stamp["sec"] + stamp["nanosec"] * 1e-9)


def hazards(vector: Message) -> frozenset[int]:
    """The kinds of hazard in an `irobot_create_msgs/HazardDetectionVector`."""
    return frozenset(int(detection["type"]) for detection in vector["detections"])


def picture(image: Message) -> Picture:
    """A `sensor_msgs/CompressedImage`. A large one is decoded at a fraction of its size, which is much quicker."""
    decoded: Picture = simplejpeg.decode_jpeg(base64.b64decode(image["data"]), min_width=_LEAST_WIDTH)
    return decoded


class CameraClock:
    """Works out when a picture was taken, on our clock, although the robot's clock may be set to anything.

    The quickest delivery so far counts as no delay. A picture that took longer is older by the difference.
    """

    def __init__(self) -> None:
        self._least_lag_s = math.inf
        self._stamp_s = self._arrived_s = 0.0

    def taken_s(self, stamp_s: float, arrived_s: float) -> float:
        """When the picture was taken. One with no stamp counts as new."""
        if stamp_s == 0 or stamp_s < self._stamp_s:
            self._least_lag_s = math.inf
        allowance_s = _CLOCK_DRIFT * (arrived_s - self._arrived_s)
        self._least_lag_s = min(self._least_lag_s + allowance_s, arrived_s - stamp_s)
        self._stamp_s, self._arrived_s = stamp_s, arrived_s
        return stamp_s + self._least_lag_s

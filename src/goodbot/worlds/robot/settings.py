"""The small TOML file that describes a real robot."""

import math
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field, model_validator
from websockets.exceptions import InvalidURI
from websockets.uri import parse_uri

from goodbot.documents import Fields, read_document, read_toml, write_file
from goodbot.errors import InputError, import_extra
from goodbot.worlds.robot.driving import Drive
from goodbot.worlds.robot.features import (
    BALL,
    CYLINDER,
    Colour,
    Target,
    Vision,
    colour_text,
    hue_and_saturation,
    hue_gap,
)

_LEAST_SATURATION = 0.3
_PAPER = Drive()


def _colour(text: str) -> Colour:
    red, green, blue = bytes.fromhex(text.removeprefix("#"))
    return red, green, blue


def _vivid(text: str) -> str:
    try:
        _, saturation = hue_and_saturation(np.array(_colour(text), dtype=np.float64))
    except ValueError:
        raise ValueError('write a colour as "#rrggbb"') from None
    if saturation < _LEAST_SATURATION:
        raise ValueError("it is too grey to tell from the room; pick a more vivid spot or item")
    return colour_text(_colour(text))


def _websocket(address: str) -> str:
    try:
        parse_uri(address)
    except (InvalidURI, ValueError):
        raise ValueError('write where rosbridge listens, as "ws://HOST:9090"') from None
    return address


def _topic(name: str) -> str:
    parts = name.removeprefix("/").split("/")
    if not all(part.isascii() and part.isidentifier() for part in parts):
        raise ValueError('write a topic as `ros2 topic list` does, such as "/odom"')
    return "/" + "/".join(parts)


Topic = Annotated[str, AfterValidator(_topic)]
OptionalTopic = Annotated[str, AfterValidator(lambda name: name and _topic(name))]
ColourText = Annotated[str, AfterValidator(_vivid)]


class RobotSettings(Fields):
    """Only `address` is required. The rest suit a TurtleBot 4 on ROS 2 Jazzy."""

    model_config = ConfigDict(strict=True)

    version: Literal[1] = 1
    address: Annotated[str, AfterValidator(_websocket)] = Field(description="where rosbridge listens")

    command_topic: Topic = "/cmd_vel"
    command_type: Literal["Twist", "TwistStamped"] = Field("TwistStamped", description='"Twist" before Jazzy')
    camera_topic: Topic = Field("/oakd/rgb/preview/image_raw/compressed", description="JPEG, as a CompressedImage")
    odometry_topic: Topic = "/odom"
    hazard_topic: OptionalTopic = Field("/hazard_detection", description='bumps and drops; "" if there is none')

    forward_m_s: float = Field(_PAPER.forward_m_s, ge=0.02, le=0.3, description="at most 0.3")
    turn_rad_s: float = Field(_PAPER.turn_rad_s, ge=0.1, le=1.5, description="at most 1.5")
    forward_m_s2: float = Field(_PAPER.forward_m_s2, ge=0.1, le=3, description="acceleration, at most 3")
    turn_rad_s2: float = Field(_PAPER.turn_rad_s2, ge=0.5, le=15, description="at most 15")

    camera_timeout_s: float = Field(0.15, ge=0.05, le=1, description="an older picture stops the robot")
    field_of_view_deg: float = Field(69, ge=20, le=150, description="across the picture")
    ball_colour: ColourText = Field(colour_text(BALL.colour), description="`goodbot robot colours` sets both colours")
    ball_width_m: float = Field(BALL.width_m, ge=0.03, le=0.2, description="distance is judged by apparent size")
    cylinder_colour: ColourText = colour_text(CYLINDER.colour)
    cylinder_width_m: float = Field(CYLINDER.width_m, ge=0.03, le=0.2)

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        hues, _ = hue_and_saturation(np.array([_colour(self.ball_colour), _colour(self.cylinder_colour)], float))
        if hue_gap(hues[0], hues[1]) < 1:
            raise ValueError("ball_colour and cylinder_colour are too alike to tell apart; change one")
        topics = [self.command_topic, self.camera_topic, self.odometry_topic, self.hazard_topic]
        if len(set(topics)) < len(topics):
            raise ValueError("two of the topics are the same; give each its own")
        return self

    def drive(self) -> Drive:
        """The speeds and their caps."""
        return Drive(self.forward_m_s, self.turn_rad_s, self.forward_m_s2, self.turn_rad_s2)

    def targets(self) -> tuple[Target, Target]:
        """The ball and the cylinder's top."""
        ball, cylinder = _colour(self.ball_colour), _colour(self.cylinder_colour)
        return Target(ball, self.ball_width_m), Target(cylinder, self.cylinder_width_m)

    def vision(self) -> Vision:
        """The feature pipeline for this camera and these items."""
        return Vision(*self.targets(), math.radians(self.field_of_view_deg / 2))


def load_settings(path: str | PathLike[str]) -> RobotSettings:
    """Read and check a robot's file."""
    return read_toml(path, RobotSettings.checked)


def write_settings(path: str | PathLike[str], settings: RobotSettings) -> None:
    """Write a new file that lists every setting. An existing file is never replaced."""
    document = import_extra("tomlkit", "ros").item(settings.model_dump())
    for name, field in RobotSettings.model_fields.items():
        if field.description:
            document[name].comment(field.description)
    try:
        with Path(path).open("x", encoding="utf-8") as file:
            file.write(document.as_string())
    except OSError as error:
        raise InputError(f"Cannot create {path}: {error.strerror}. Choose another name.") from None


def change_setting(path: str | PathLike[str], name: str, value: Any) -> RobotSettings:
    """Change one line of a file and keep its comments. A value that is refused changes nothing."""
    settings = RobotSettings.checked({**load_settings(path).model_dump(), name: value})
    document = read_document(path, import_extra("tomlkit", "ros").parse)
    document[name] = value
    write_file(Path(path).resolve(), document.as_string().encode())
    return settings

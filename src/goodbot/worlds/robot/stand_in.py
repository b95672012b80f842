"""A strict stand-in for rosbridge and a TurtleBot, on loopback, for trying the link without a robot.

It follows rosbridge's published protocol and was not compared with a running rosbridge.
"""

import asyncio
import json
import socket
import threading
from collections import deque
from contextlib import suppress
from time import perf_counter
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed

from goodbot.errors import GoodbotError, one_line
from goodbot.worlds.robot.camera import Camera
from goodbot.worlds.robot.driving import FRAMES_PER_S, STILL, Velocity
from goodbot.worlds.robot.guard import Hazard
from goodbot.worlds.robot.room import Room
from goodbot.worlds.robot.turtlebot import jpeg_text

_BASE_TIMEOUT_S = 0.5
_CLOCK_OFFSET_S = 1_000_000.0
_CAMERA, _ODOMETRY, _HAZARDS = "/oakd/rgb/preview/image_raw/compressed", "/odom", "/hazard_detection"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class _Vector(_Strict):
    x: float
    y: float
    z: float


class _Twist(_Strict):
    linear: _Vector
    angular: _Vector


class _Header(_Strict):
    frame_id: str


class _TwistStamped(_Strict):
    header: _Header
    twist: _Twist


class _Advertise(_Strict):
    op: Literal["advertise"]
    topic: str
    type: str
    queue_size: int = 100


class _Subscribe(_Strict):
    op: Literal["subscribe"]
    topic: str
    type: str
    queue_length: int = 0


class _Publish(_Strict):
    op: Literal["publish"]
    topic: str
    msg: dict[str, Any]


class _ListTopics(_Strict):
    op: Literal["call_service"]
    service: Literal["/rosapi/topics"]


_Request = Annotated[_Advertise | _Subscribe | _Publish | _ListTopics, Field(discriminator="op")]
_REQUESTS: TypeAdapter[_Request] = TypeAdapter(_Request)


class StandIn:
    """Drives a simulated room in real time while it is open as a context manager.

    As with rosbridge, the sender of a bad message is told nothing; the reason goes into `rejected`. Set `online`,
    `camera_on`, `camera_delay_s` and `hazards` to stage faults.
    """

    def __init__(self, command_type: str = "TwistStamped", port: int = 0) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            raise GoodbotError(f"Port {port} cannot be used ({one_line(error)}). Choose another with --port.") from None
        self.address = f"ws://127.0.0.1:{self._socket.getsockname()[1]}"
        self.room = Room()
        self.room.place("ball", self.room.point_at(0.3, 1.5))
        self.commands: list[tuple[float, Velocity]] = []
        """Each accepted command, with its arrival on `time.perf_counter`."""
        self.rejected: list[str] = []
        self.online = self.camera_on = True
        self.camera_delay_s = 0.0
        self.hazards: set[int] = set()
        self._types = {
            "/cmd_vel": f"geometry_msgs/msg/{command_type}",
            _CAMERA: "sensor_msgs/msg/CompressedImage",
            _ODOMETRY: "nav_msgs/msg/Odometry",
            _HAZARDS: "irobot_create_msgs/msg/HazardDetectionVector",
        }
        self._camera = Camera(0, 160, 120)
        self._topics: dict[ServerConnection, set[str]] = {}
        self._pictures: deque[tuple[float, dict[str, Any]]] = deque()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self) -> Self:
        self._camera.picture(self.room, 0.0)  # Compile before anyone is listening.
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    @property
    def velocity(self) -> Velocity:
        """The latest command, until the base's own timeout stops it."""
        arrived_s, velocity = self.commands[-1] if self.commands else (0.0, STILL)
        return velocity if perf_counter() - arrived_s < _BASE_TIMEOUT_S else STILL

    async def _serve(self) -> None:
        async with serve(self._converse, sock=self._socket, compression=None, close_timeout=0.5):
            last_s = perf_counter()
            while not self._stopping.is_set():
                await asyncio.sleep(last_s + 1 / FRAMES_PER_S - perf_counter())
                now_s = perf_counter()
                self._tick(now_s, now_s - last_s)
                last_s = now_s

    async def _converse(self, connection: ServerConnection) -> None:
        connection.transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._topics[connection] = set()
        with suppress(ConnectionClosed):
            while self.online:
                text = await connection.recv()
                try:
                    self._obey(connection, _REQUESTS.validate_json(text))
                except ValueError as error:
                    self.rejected.append(str(error))
        del self._topics[connection]
        connection.transport.abort()

    def _obey(self, connection: ServerConnection, request: _Request) -> None:
        if not self.online:
            return
        if isinstance(request, _ListTopics):
            values = {"topics": list(self._types), "types": list(self._types.values())}
            response = {"op": "service_response", "service": request.service, "values": values, "result": True}
            broadcast([connection], json.dumps(response))
        elif isinstance(request, _Publish):
            if request.topic != "/cmd_vel" or request.topic not in self._topics[connection]:
                raise ValueError(f"{request.topic} was not advertised")
            stamped = self._types[request.topic].endswith("Stamped")
            twist = _TwistStamped(**request.msg).twist if stamped else _Twist(**request.msg)
            self.commands.append((perf_counter(), Velocity(twist.linear.x, twist.angular.z)))
        else:
            kind = self._types.get(request.topic, "unknown")
            if request.type not in (kind, kind.replace("/msg/", "/")):
                raise ValueError(f"the type of {request.topic} is {kind}, not {request.type}")
            self._topics[connection].add(request.topic)

    def _tick(self, now_s: float, elapsed_s: float) -> None:
        velocity = self.velocity
        if Hazard.BACKUP_LIMIT in self.hazards and velocity.forward_m_s < 0:
            velocity = STILL
        self.room.drive(velocity, elapsed_s)
        if not self.online:
            for connection in self._topics:
                connection.transport.abort()
            return
        seconds, fraction = divmod(now_s + _CLOCK_OFFSET_S, 1)
        header = {"stamp": {"sec": int(seconds), "nanosec": int(fraction * 1e9)}, "frame_id": "base_link"}
        linear, angular = {"x": velocity.forward_m_s, "y": 0, "z": 0}, {"x": 0, "y": 0, "z": velocity.turn_rad_s}
        self._publish(_ODOMETRY, {"header": header, "twist": {"twist": {"linear": linear, "angular": angular}}})
        hazards = self.hazards | ({Hazard.BUMP} if self.room.bumped else set())
        self._publish(_HAZARDS, {"header": header, "detections": [{"header": header, "type": h} for h in hazards]})
        if self.camera_on and self._topics:
            data = jpeg_text(self._camera.picture(self.room, now_s))
            self._pictures.append((now_s, {"header": header, "format": "rgb8; jpeg compressed bgr8", "data": data}))
        while self._pictures and self._pictures[0][0] + self.camera_delay_s <= now_s:
            self._publish(_CAMERA, self._pictures.popleft()[1])

    def _publish(self, topic: str, body: dict[str, Any]) -> None:
        listeners = [connection for connection, topics in self._topics.items() if topic in topics]
        broadcast(listeners, json.dumps({"op": "publish", "topic": topic, "msg": body}))

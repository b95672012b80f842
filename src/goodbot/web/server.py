"""The web server, on loopback and in a thread of its own."""

import asyncio
import errno
import socket
import threading
import webbrowser
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

import uvicorn
from fastapi import FastAPI, Request, Response, WebSocket
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles

from goodbot.errors import GoodbotError, InputError
from goodbot.web import guard
from goodbot.web.activity import Activity
from goodbot.web.connection import Connection

STATIC = Path(__file__).parent / "static"
HOME = "home"
"""The name of the activity, if there is one, to which a finished page returns."""
USUAL_PORT = 8742
MAX_MESSAGE_BYTES = 65_536


class Site:
    """Serves each activity at `/<name>/`. `url` opens the first, which is made at once; the rest wait for their use.

    With no port given it takes the usual one, so that an open page finds a restarted server, or else any free one.
    """

    def __init__(self, activities: Mapping[str, Callable[[], Activity]], token: str, port: int | None = None) -> None:
        self._factories = activities
        self._token = token
        self._made: dict[str, Activity] = {}
        self._socket = _listen(port)
        try:
            self._activity(next(iter(activities)))
        except BaseException:
            self._socket.close()
            raise
        self._address = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.url = f"{self._address}/{next(iter(activities))}/?token={token}"
        config = uvicorn.Config(
            self._app(),
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        self._loop = asyncio.new_event_loop()
        self._stopped = threading.Event()

    def url_of(self, name: str) -> str:
        """An address that opens one activity and no other, to hand to someone else."""
        return f"{self._address}/{name}/?token={guard.token_for(self._token, name)}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._run, name="goodbot server", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(RuntimeError):  # It has stopped already.
            self._loop.call_soon_threadsafe(self._stop)
        self._stopped.wait()

    def serve(self, browser: bool = True) -> None:
        """Print the address, and serve until the person finishes or presses Ctrl-C."""
        with self, suppress(KeyboardInterrupt):
            print(f"Open {self.url}", flush=True)
            if browser:
                # A text browser would otherwise hold up this thread until it quits.
                threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()
            while not self._stopped.wait(0.05):  # Windows delivers Ctrl-C only between waits.
                pass

    def _run(self) -> None:
        try:
            self._loop.run_until_complete(self._server.serve([self._socket]))
        finally:
            self._loop.close()
            self._stopped.set()

    def _stop(self) -> None:
        self._server.should_exit = True
        self._factories = {}
        while self._made:
            self._made.popitem()[1].close()

    def _finish(self) -> str | None:
        if HOME in self._factories:
            return f"../{HOME}/"
        self._server.should_exit = True
        self._loop.call_soon_threadsafe(self._stop)
        return None

    def _activity(self, name: str) -> Activity:
        if name not in self._factories:
            raise InputError("There is no such page. Open the address that goodbot printed.")
        if name not in self._made:
            self._made[name] = self._factories[name]()
        return self._made[name]

    def _link_to(self, name: str) -> str:
        return f"../{name}/?token={guard.token_for(self._token, name)}"

    def _app(self) -> FastAPI:
        app = FastAPI(openapi_url=None)
        files = StaticFiles(directory=STATIC)

        async def static(request: Request) -> Response:
            if reason := guard.foreign(request):
                return PlainTextResponse(reason, 403)
            response = await files.get_response(request.path_params["path"], request.scope)
            response.headers.update(guard.PAGE_HEADERS)
            return response

        async def page(request: Request) -> Response:
            name = request.path_params.get("name", "")
            if reason := guard.refusal(request, self._token, name):
                return PlainTextResponse(reason, 403)
            if not name:
                return Response(status_code=303, headers={"Location": self.url.removeprefix(self._address)})
            try:
                return FileResponse(STATIC / self._activity(name).page, headers=guard.PAGE_HEADERS)
            except GoodbotError as error:
                return PlainTextResponse(str(error), 404)

        async def converse(websocket: WebSocket) -> None:
            name = websocket.path_params["name"]
            if guard.refusal(websocket, self._token, name):
                await websocket.close()
                return
            await websocket.accept()
            await Connection(websocket, self._link_to, self._finish).converse(lambda: self._activity(name))

        app.router.add_route("/static/{path:path}", static)
        app.router.add_route("/", page)
        app.router.add_route("/{name}/", page)
        app.router.add_websocket_route("/{name}/ws", converse)
        return app


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(GoodbotError):
            return _listen(USUAL_PORT)
        return _listen(0)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        cause = "is in use" if getattr(error, "errno", None) == errno.EADDRINUSE else f"cannot be used ({error})"
        raise GoodbotError(f"Port {port} {cause}. Choose another with --port.") from error
    # Accepted sockets inherit this. Without it, an acknowledgement can wait 40 ms behind a frame.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

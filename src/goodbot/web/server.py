"""The web server, in a thread of its own."""

import asyncio
import errno
import socket
import sys
import threading
import webbrowser
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Self

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from goodbot.errors import GoodbotError, InputError
from goodbot.web import guard
from goodbot.web.activity import Activity
from goodbot.web.connection import Connection
from goodbot.web.pages import STATIC, declare_file_types, page_text

HOME = "home"
"""The name of the activity, if there is one, to which a finished page returns."""
LOOPBACK = "127.0.0.1"
USUAL_PORT = 8742
MAX_MESSAGE_BYTES = 65_536
MAX_PAGES = 900
"""Pages open at once. With the server's own files, this stays under `OPEN_FILES`."""
OPEN_FILES = 1024


class Server(ABC):
    """Serves activities at `/<name>/`. Every link is relative, so a proxy may put it under a sub-path.

    With no port given it takes the usual one, so that an open page finds a restarted server, or else any free one,
    unless a public address leads to it.
    """

    url: str
    """The address to open first."""

    def __init__(self, token: str, port: int | None, public_url: str | None = None, host: str = LOOPBACK) -> None:
        _allow_open_files()
        self.token = token
        self._public_origin = public_url and guard.origin_of(public_url)
        self._socket = _listen(host, USUAL_PORT if port is None and public_url else port)
        self.local_address = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}"
        self.address = (public_url or self.local_address).rstrip("/")
        config = uvicorn.Config(
            self._app(),
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        self._loop = asyncio.new_event_loop()
        self._stopped = threading.Event()
        self._pages = 0

    @abstractmethod
    def find(self, name: str, query: Mapping[str, str]) -> Activity | str:
        """The activity that a request may have, or a relative URL to go to instead. Raises `GoodbotError`."""

    @abstractmethod
    def close_activities(self) -> None:
        """The server is stopping."""

    async def run(self) -> None:
        """Serve until told to stop."""
        await self._server.serve([self._socket])

    def link_to(self, name: str) -> str:
        """A relative URL that opens one activity and no other."""
        return f"../{name}/?token={guard.token_for(self.token, name)}"

    def url_of(self, name: str) -> str:
        """An address that opens one activity and no other, to hand to someone else."""
        return self.address + self.link_to(name).removeprefix("..")

    def finish(self) -> str | None:
        """The person is done, so stop serving. A server that goes on returns the page to go to."""
        self._server.should_exit = True
        self._loop.call_soon_threadsafe(self.close_activities)
        return None

    def __enter__(self) -> Self:
        threading.Thread(target=self._run, name="goodbot server", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(RuntimeError):  # It has stopped already.
            Server.finish(self)
        self._stopped.wait()

    def serve(self, browser: bool = True, announcement: str | None = None, url: str | None = None) -> None:
        """Print the address, and serve until the person finishes or presses Ctrl-C."""
        with self, suppress(KeyboardInterrupt):
            print(announcement or f"Open {self.url}", flush=True)
            if browser:
                # A text browser would otherwise hold up this thread until it quits.
                threading.Thread(target=webbrowser.open, args=(url or self.url,), daemon=True).start()
            while not self._stopped.wait(0.05):  # Windows delivers Ctrl-C only between waits.
                pass

    def _run(self) -> None:
        try:
            self._loop.run_until_complete(self.run())
        finally:
            self._loop.close()
            self._stopped.set()

    def _app(self) -> Starlette:
        declare_file_types()
        self._files = StaticFiles(directory=STATIC)
        routes = [
            Route("/static/{path:path}", self._static),
            Route("/", self._page),
            Route("/{name}/", self._page),
            WebSocketRoute("/{name}/ws", self._converse),
        ]
        app = Starlette(routes=routes, exception_handlers={GoodbotError: _refusal})
        app.router.redirect_slashes = False
        return app

    async def _static(self, request: Request) -> Response:
        guard.require_own_page(request, self._public_origin)
        response = await self._files.get_response(request.path_params["path"], request.scope)
        response.headers.update(guard.PAGE_HEADERS)
        return response

    async def _page(self, request: Request) -> Response:
        guard.require_own_page(request, self._public_origin)
        found = self.find(request.path_params.get("name", ""), request.query_params)
        if isinstance(found, str):
            return Response(status_code=303, headers={**guard.PAGE_HEADERS, "Location": found})
        return HTMLResponse(page_text(found.page), headers=guard.PAGE_HEADERS)

    async def _converse(self, websocket: WebSocket) -> None:
        found: Activity | str | GoodbotError
        try:
            guard.require_own_page(websocket, self._public_origin)
            if self._pages >= MAX_PAGES:
                raise guard.RefusedError("Too many pages are open.")
            found = self.find(websocket.path_params["name"], websocket.query_params)
        except guard.RefusedError:
            await websocket.close()
            return
        except GoodbotError as error:
            found = error
        await websocket.accept()
        connection = Connection(websocket, self.link_to, self.finish)
        if isinstance(found, str | GoodbotError):
            connection.move(found) if isinstance(found, str) else connection.dismiss(str(found))
            await connection.closed()
            return
        self._pages += 1
        try:
            await connection.converse(found)
        finally:
            self._pages -= 1


class Site(Server):
    """A few activities for this computer's user. `url` opens the first, which is made at once; the rest wait."""

    def __init__(self, activities: Mapping[str, Callable[[], Activity]], token: str, port: int | None = None) -> None:
        super().__init__(token, port)
        self._factories = activities
        self._first = next(iter(activities))
        try:
            self._made = {self._first: activities[self._first]()}
        except BaseException:
            self._socket.close()
            raise
        self.url = f"{self.address}/{self._first}/?token={token}"

    def find(self, name: str, query: Mapping[str, str]) -> Activity | str:
        """The site's token opens everything, and an activity's own opens that one."""
        guard.require_token(query.get("token", ""), self.token, guard.token_for(self.token, name))
        if not name:
            return self.url.removeprefix(self.address)
        if name not in self._factories:
            raise InputError("There is no such page. Open the address that goodbot printed.")
        if name not in self._made:
            self._made[name] = self._factories[name]()
        return self._made[name]

    def finish(self) -> str | None:
        """Go back to the home page if there is one."""
        return f"../{HOME}/" if HOME in self._factories else super().finish()

    def close_activities(self) -> None:
        """Close each one, and make no more."""
        self._factories = {}
        while self._made:
            self._made.popitem()[1].close()


def _refusal(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 403 if isinstance(error, guard.RefusedError) else 404, guard.PAGE_HEADERS)


def _allow_open_files() -> None:
    """macOS starts a program with room for 256, and each page takes one."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < OPEN_FILES else OPEN_FILES, hard))


def _listen(host: str, port: int | None) -> socket.socket:
    if port is None:
        with suppress(GoodbotError):
            return _listen(host, USUAL_PORT)
        return _listen(host, 0)
    try:
        listener = socket.create_server((host, port), backlog=MAX_PAGES)
    except (OSError, OverflowError) as error:
        cause = "is in use" if getattr(error, "errno", None) == errno.EADDRINUSE else f"cannot be used ({error})"
        raise GoodbotError(f"Port {port} {cause}. Choose another with --port.") from error
    # Accepted sockets inherit this. Without it, an acknowledgement can wait 40 ms behind a frame.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

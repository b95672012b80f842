"""The server refuses what is not its own page, and survives bad messages."""

import http.client
import json
import mimetypes
import socket
import sys
import time
from contextlib import ExitStack, suppress

import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from goodbot.api.course import Course
from goodbot.api.teaching import teaching_activity
from goodbot.errors import GoodbotError
from goodbot.store.log import Log
from goodbot.store.tables import read_tables
from goodbot.web.server import Site

PRESS = {"type": "press", "id": "a", "value": 1, "at_s": 1, "on_screen": None, "exact": False, "reports": []}


@pytest.fixture
def log(tmp_path):
    with Log(tmp_path) as log:
        yield log


@pytest.fixture
def site(log):
    course = Course("goodbot/FourRooms-v0", "coach", frames_per_s=20)
    with Site(dict.fromkeys(["teach", "other"], lambda: teaching_activity(course, log)), log.token, 0) as site:
        yield site


def status(url, **headers):
    address, path = url.removeprefix("http://").split("/", 1)
    connection = http.client.HTTPConnection(address)
    connection.request("GET", f"/{path}", headers=headers)
    code = connection.getresponse().status
    connection.close()
    return code


def open_socket(url, **options):
    return connect(url.replace("http:", "ws:").replace("/?", "/ws?"), proxy=None, **options)


def next_of(link, kind, holds=lambda message: True):
    while True:
        message = json.loads(link.recv(timeout=30))
        if message["type"] == kind and holds(message):
            return message


def test_pages_need_the_token_and_our_own_host_and_origin(site):
    bare = site.url.split("?")[0]
    assert status(site.url) == 200
    assert status(site.url.replace("/teach/", "/")) == 303
    assert [status(url) for url in (bare, f"{bare}?token=", f"{bare}?token=%C3%A9", bare[:-6])] == [403] * 4
    for url in (site.url, bare.replace("teach/", "static/style.css")):
        assert status(url, Host="foreign.invalid") == 403
        assert status(url, Host="localhost.foreign.invalid") == 403
        assert status(url, Origin="http://foreign.invalid") == 403
    assert status(bare.replace("teach/", "static/missing.js")) == 404
    assert status(site.url.replace("teach", "missing")) == 404


def test_an_activitys_own_link_opens_no_other(site):
    assert status(site.url_of("teach")) == 200
    assert status(site.url_of("teach").replace("/teach/", "/other/")) == 403


@pytest.mark.parametrize("origin", ["http://foreign.invalid", "http://127.0.0.1:1", "null"])
def test_sockets_need_the_token_and_our_own_origin(site, origin):
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(site.url, origin=origin).__enter__()
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(site.url[:-1]).__enter__()


def test_bad_messages_get_one_line_and_lose_nothing(site, log):
    bad = [
        *("", "{", "[]", b"\x00", '{"type": "explode"}', "[" * 5000),
        *(json.dumps({**PRESS, **change}) for change in ({"value": float("nan")}, {"at_s": -1}, {"id": "=1"})),
        *(json.dumps({**PRESS, **change}) for change in ({"on_screen": 2**70}, {"value": "1"}, {"extra": 1})),
        json.dumps({"type": "place", "item": "lure", "position": [1, 1]}),
    ]
    with open_socket(site.url) as link:
        for message in bad:
            link.send(message)
            assert "\n" not in next_of(link, "refused")["reason"]
        for _ in range(2):
            link.send(json.dumps(PRESS))
            assert next_of(link, "saved")["id"] == "a"
        link.send("x" * 100_000)
        with pytest.raises(ConnectionClosedError, match="1009"):
            next_of(link, "nothing")
    with open_socket(site.url) as link:
        assert next_of(link, "learned")["presses"] == 1
    assert read_tables(log.folder)["presses"].height == 1


def test_a_silent_page_pauses_the_lesson(site):
    with open_socket(site.url) as link:
        link.send('{"type": "start"}')
        next_of(link, "state", lambda state: state["running"])
        assert "stopped answering" in next_of(link, "state", lambda state: not state["running"])["notice"]


def test_a_full_disk_pauses_the_lesson_and_saves_the_presses_once_there_is_room(site, log):
    database = log.writer._connection
    log.writer.commit().result()
    database.execute("PRAGMA max_page_count = 1")
    with open_socket(site.url, max_queue=None) as link:
        link.send('{"type": "start"}')
        for number in range(200):
            link.send(json.dumps({**PRESS, "id": f"press-{number}"}))
        saved, state = [], {"problem": None}
        while not (state["problem"] and not state["running"]):
            link.send('{"type": "alive"}')
            message = json.loads(link.recv(timeout=30))
            state = message if message["type"] == "state" else state
            saved += [message["id"]] if message["type"] == "saved" else []
        assert "disk is full" in state["problem"]
        assert set(saved) <= set(read_tables(log.folder)["presses"]["id"])
        assert len(saved) < 200

        database.execute("PRAGMA max_page_count = 100000")
        next_of(link, "saved", lambda message: message["id"] == "press-199")
    assert read_tables(log.folder)["presses"].height == 200


WITH_256_FILES = """
import resource, runpy
resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
runpy.run_module("goodbot", run_name="__main__")
"""


def test_900_pages_are_served_even_under_macos_file_limit_and_the_next_waits_for_one_to_close(serve):
    pytest.importorskip("resource")
    url = serve(program=[sys.executable, "-c", WITH_256_FILES]).url
    with ExitStack() as links:
        pages = [links.enter_context(open_socket(url)) for _ in range(900)]
        next_of(pages[-1], "hello")
        with pytest.raises(InvalidStatus, match="403"):
            links.enter_context(open_socket(url))
        pages.pop().close()
        while len(pages) < 900:
            time.sleep(0.05)
            with suppress(InvalidStatus):
                pages.append(links.enter_context(open_socket(url)))
        next_of(pages[-1], "hello")


def test_scripts_are_scripts_even_where_windows_registry_calls_them_text(request):
    mimetypes.add_type("text/plain", ".js")
    connection = http.client.HTTPConnection(request.getfixturevalue("site").address.removeprefix("http://"))
    connection.request("GET", "/static/teach/main.js")
    assert connection.getresponse().headers.get_content_type() == "text/javascript"
    connection.close()


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(GoodbotError, match="is in use"):
        Site({"teach": lambda: None}, "token", taken.getsockname()[1])

"""The manual's own nginx configuration, with TLS and a sub-path, on loopback."""

import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

MANUAL = Path(__file__).parents[3] / "docs/studies.md"
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
TEMPORARY = "".join(f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def nginx(tmp_path):
    """The ports on which nginx listens and to which it forwards."""
    if NGINX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("NO NGINX: install it to run this test.")
    outer, inner = free_port(), free_port()
    keys = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run(keys.split(), cwd=tmp_path, check=True, capture_output=True)
    server = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    server = server.replace("443", f"127.0.0.1:{outer}").replace("8742", str(inner)).replace("/etc/ssl/lab/", "")
    (tmp_path / "nginx.conf").write_text(f"daemon off; pid pid; events {{}} http {{ {TEMPORARY} {server} }}")
    with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        yield outer, inner
        process.terminate()


def test_a_participant_teaches_through_tls_under_a_sub_path(nginx, study, open_page, table):
    outer, inner = nginx
    served = study(port=inner, options=["--public-url", f"https://localhost:{outer}/robots/"])
    assert served.url.startswith(f"https://localhost:{outer}/robots/join/")
    page, addresses = open_page(ignore_https_errors=True), []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(served.url)
    page.click("#onward")
    expect(page.locator("#action")).to_have_text("Ready")
    page.keyboard.press("Space")
    expect(page.locator("#strip li").first).to_be_attached()
    page.keyboard.press("ArrowUp")
    page.click("#go-on")
    expect(page.locator(".code")).to_have_text("DONE42")
    assert table("presses")["value"].to_list() == [1]
    assert all(address.startswith(f"https://localhost:{outer}/robots/") for address in addresses)
    expect(open_page(served.researcher_url, ignore_https_errors=True).locator("#totals")).to_contain_text("1 finished")

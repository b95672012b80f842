"""Who may reach the server: this computer's browser, on our own pages, with the token."""

import hashlib
import hmac
import re

from starlette.requests import HTTPConnection

LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")

PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def token_for(site_token: str, name: str) -> str:
    """A token that opens one activity only."""
    return hmac.new(site_token.encode(), name.encode(), hashlib.sha256).hexdigest()[:24]


def foreign(request: HTTPConnection) -> str | None:
    """Why a request that another site could have caused is refused, if it is one."""
    host = request.headers.get("host", "")
    if not LOOPBACK_HOST.fullmatch(host):
        return "Refused: foreign Host. Open the address that goodbot printed."
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return "Refused: foreign Origin. Open the address that goodbot printed."
    return None


def refusal(request: HTTPConnection, site_token: str, name: str) -> str | None:
    """Why a request for an activity is refused, if it is."""
    given = request.query_params.get("token", "").encode()
    known = any(hmac.compare_digest(given, token.encode()) for token in (site_token, token_for(site_token, name)))
    missing = "Refused: missing or wrong token. Open the whole address that goodbot printed."
    return foreign(request) or (None if known else missing)

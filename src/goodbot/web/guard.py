"""Who may reach the server: a browser on our own pages, at an address that we know, with a token."""

import hashlib
import hmac
import re
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from goodbot.errors import GoodbotError, InputError

LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
WRONG_TOKEN = "Refused: missing or wrong token. Open the whole address that goodbot printed."

PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class RefusedError(GoodbotError):
    """The request may not have what it asks for."""


def token_for(site_token: str, name: str) -> str:
    """A token that opens one activity only."""
    return hmac.new(site_token.encode(), name.encode(), hashlib.sha256).hexdigest()[:24]


def is_token(given: str, *known: str) -> bool:
    """Whether a token is one of these, in a time that gives nothing away."""
    return any(hmac.compare_digest(given.encode(), token.encode()) for token in known)


def require_token(given: str, *known: str) -> None:
    """Refuse a token that is none of these."""
    if not is_token(given, *known):
        raise RefusedError(WRONG_TOKEN)


def origin_of(public_url: str) -> str:
    """The Origin header that a browser sends from a page at this address."""
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[\w.~%/-]*)?", public_url, re.ASCII | re.I):
        raise InputError(f"The public address {public_url!r} should look like https://lab.example.org/robots/.")
    parts = urlsplit(public_url.lower())
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def require_own_page(request: HTTPConnection, public_origin: str | None) -> None:
    """Refuse a request that another site could have caused."""
    host = request.headers.get("host", "")
    public_host = public_origin.partition("://")[2] if public_origin else None
    if not (LOOPBACK_HOST.fullmatch(host) or host == public_host):
        raise RefusedError("Refused: foreign Host. Open the address that goodbot printed.")
    if request.headers.get("origin") not in (None, public_origin, host != public_host and f"http://{host}"):
        raise RefusedError("Refused: foreign Origin. Open the address that goodbot printed.")

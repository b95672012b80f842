"""The pages' files. A page is a folder in `static/`, whose HTML is its heading and then its `<main>`."""

import mimetypes
import re
from functools import cache
from pathlib import Path
from string import Template

STATIC = Path(__file__).parent / "static"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@cache
def page_text(page: str) -> str:
    """A page inside the frame that all share."""
    heading, tag, main = (STATIC / page / f"{page}.html").read_text(encoding="utf-8").partition("<main")
    title = re.findall(r">(.*?)</h1>", heading)[0]
    frame = Template((STATIC / "frame.html").read_text(encoding="utf-8"))
    return frame.substitute(page=page, title=title, heading=heading, main=tag + main)


def declare_file_types() -> None:
    """Python asks Windows's registry, which often calls a script plain text. A browser then refuses to run it."""
    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)

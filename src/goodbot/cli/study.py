"""`goodbot study`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from goodbot.cli.options import DEFAULT_DATA, Data, NoBrowser, Port, working
from goodbot.errors import InputError

_PACKAGE = Path(__file__).parents[1]


def command(
    file: Annotated[Path | None, typer.Argument(metavar="STUDY.toml", help="The study's file.")] = None,
    example: Annotated[bool, typer.Option("--example", help="Print a study's file that works.")] = False,
    words: Annotated[bool, typer.Option("--words", help="Print the pages' own texts, for translation.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Try the file and its tasks without serving.")] = False,
    public_url: Annotated[str | None, typer.Option(metavar="URL", help="The address that a proxy gives it.")] = None,
    listen: Annotated[str, typer.Option(metavar="IP", help="The interface to listen on.")] = "127.0.0.1",
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="Processes; one a core by default.")] = None,
    data: Data = DEFAULT_DATA,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Serve a study to many participants at once."""
    if example or words:
        text = _PACKAGE / ("workflows/study/example.toml" if example else "web/study/words.toml")
        sys.stdout.buffer.write(text.read_bytes())
        return
    if file is None:
        raise InputError("Name a study's file. To start one, run: goodbot study --example > study.toml")
    from goodbot.api.studying import checked_plan, study_site

    with working("Trying each task"):
        plan = checked_plan(file)
    if check:
        for condition, tasks in plan.tasks.items():
            print(f"{condition}: {', '.join(f'{t.name} ({t.verb} {t.world})' for t in tasks.values() if not t.skip)}")
            for name, changes in plan.file.conditions.get(condition, {}).items():
                print(f"  {name} has {', '.join(f'{key} = {value}' for key, value in changes.items())}")
        print(f"{len(plan.file.questions)} questions. The study is ready to serve.")
        return
    with study_site(plan, data, port=port, public_url=public_url, listen=listen, workers=workers) as site:
        announcement = f"Participants: {site.url}\nResearcher (keep this private): {site.researcher_url}"
        if public_url:
            announcement += (
                f"\nListening on {site.local_address.replace('127.0.0.1', listen)}, to which that must lead."
            )
        site.serve(not no_browser, announcement, site.researcher_url)
        print(f"The study's data is in {data}. Next: goodbot report --data {data}")

"""`goodbot export`."""

from pathlib import Path
from typing import Annotated

import typer

from goodbot.cli.options import DEFAULT_DATA, Data, working


def command(
    data: Data = DEFAULT_DATA,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables.")] = Path("goodbot-export"),
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write whose each pseudonym is.")] = None,
    minari: Annotated[bool, typer.Option("--minari", help="Also write the lessons as Minari datasets.")] = False,
) -> None:
    """Write the log as CSV and Parquet tables. This is safe while a lesson or a study is running."""
    from goodbot.store.export import export

    with working("Exporting"):
        counts = export(data, out, key)
    for name, rows in counts.items():
        print(f"{out / name}.csv: {rows} {'row' if rows == 1 else 'rows'}")
    print(f"Each is also there as Parquet, and {out / 'dictionary.csv'} explains every column.")
    if key:
        print(f"{key} says whose each pseudonym is. Keep it apart from the data.")
    if minari:
        from goodbot.store.minari_export import export_minari

        with working("Writing Minari datasets"):
            datasets = export_minari(data, out / "minari")
        print(f"Minari datasets, with MINARI_DATASETS_PATH={out / 'minari'}: {', '.join(datasets)}")

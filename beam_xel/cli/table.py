"""Prints figures as a Markdown table."""

from collections.abc import Mapping
from statistics import fmean

import click

# By row, then by column. An int is a count, a float a score, and text stands as it is.
Table = Mapping[str, Mapping[str, float | str]]


def print_table(subject: str, table: Table, with_mean: bool = True) -> None:
    """`subject` heads the rows' names. The mean is of the columns that score every row."""
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    rows = list(table.items())
    if with_mean and len(rows) > 1:
        scores = {c: [v for _, row in rows if isinstance(v := row.get(c), float)] for c in columns}
        rows.append(("mean", {c: fmean(own) for c, own in scores.items() if len(own) == len(rows)}))
    lines = [[subject, *columns], ["---"] * (len(columns) + 1)]
    lines += ([name, *(_cell(row.get(column, "")) for column in columns)] for name, row in rows)
    for cells in lines:
        click.echo("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")


def _cell(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"

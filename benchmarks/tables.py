"""Markdown tables."""

import math


def print_header(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def print_row(*cells: object) -> None:
    shown = (
        ("-" if math.isnan(cell) else f"{cell:.3f}") if isinstance(cell, float) else cell for cell in cells
    )
    print(f"| {' | '.join(map(str, shown))} |", flush=True)

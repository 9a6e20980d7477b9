#!/usr/bin/env python3
"""Writes the recorded benchmark results into the docs, and draws their chart. `make figures` records new ones.

A figure in a doc is followed by a comment that says where it comes from: the result's name, then its key unless that is
`value`, then any factor. So `15.4<!--swarm ratio-->` is that result's ratio, and `101<!--swarm mapped_bytes_a_block *1e-3-->`
is in kilobytes. `run` is the name of the benchmarks' run itself. Write a new figure as `?`.

A `.json` record is from `tutti bench --json`. A `.txt` record has the lines `figure NAME KEY NUMBER` that tests print, and
where a figure comes several times, the greatest counts.
"""

import argparse
import json
import math
import re
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
DOCS = [HERE.parent / "performance.md", HERE.parent.parent / "README.md"]
FIGURE = re.compile(r"-?[\d.,?]+(?P<source><!--(?P<name>\S+?)(?: (?P<key>\w\S*?))?(?: \*(?P<factor>\S+?))?-->)")
CHARTED = {
    "stage": "Four heavy parts, with effects",
    "orchestra": "An orchestra of 16 parts and 96 notes",
    "cymbal": "8 cymbals",
    "grains": "65,536 stereo grains",
    "fm": "8,192 FM stacks, oversampled",
    "piano": "A piano with every string ringing",
    "ensemble-strings": "2,048 string players",
    "modes": "131,072 modes",
    "samples": "512 sampled zones",
    "ensemble": "2,048 singers",
}

Results = dict[str, dict[str, Any]]


def recorded() -> Results:
    runs = {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in HERE.glob("*.json")}
    results = {"run": runs["bench"]} | {result["name"]: result for run in runs.values() for result in run["results"]}
    for path in HERE.glob("*.txt"):
        for _, name, key, number in map(str.split, path.read_text(encoding="utf-8").splitlines()):
            result = results.setdefault(name, {})
            result[key] = max(float(number), result.get(key, -math.inf))
    return results


def figure(results: Results, match: re.Match[str]) -> str:
    """A count is exact, and a measurement has three digits."""
    value = results.get(match["name"], {}).get(match["key"] or "value")
    if value is None:
        sys.exit(f"The recorded run has nothing for {match['source']}")
    if isinstance(value, float) or match["factor"]:
        value = float(f"{value * float(match['factor'] or 1):.3g}")
    return f"{value:,.10g}{match['source']}"


def chart(results: Results) -> str:
    left, per_percent, row, top = 280, 4, 24, 40
    bottom = top + row * len(CHARTED)
    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="10" y="22" font-weight="bold">The worst block\'s share of an Orin Nano\'s period, projected from an {results["run"]["device"]}</text>',
    ]
    for percent in range(0, 101, 20):
        x = left + per_percent * percent
        shapes.append(f'<path d="M{x} {top}V{bottom}" stroke="{"#e76f51" if percent == 80 else "#ddd"}"/>')
        shapes.append(f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{percent}%</text>')
    for place, name in enumerate(sorted(CHARTED, key=lambda name: -results[name]["value"])):
        y, percent = top + row * place, results[name]["value"]
        shapes.append(f'<text x="{left - 8}" y="{y + 16}" text-anchor="end">{CHARTED[name]}</text>')
        shapes.append(f'<rect x="{left}" y="{y + 4}" width="{per_percent * percent:.0f}" height="16" fill="#2a9d8f"/>')
        shapes.append(f'<text x="{left + per_percent * percent + 5:.0f}" y="{y + 16}">{percent:.0f}</text>')
    size = f'width="{left + per_percent * 100 + 30}" height="{bottom + 26}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if anything would change")
    checks, results = parser.parse_args().check, recorded()
    texts = {doc: FIGURE.sub(lambda match: figure(results, match), doc.read_text(encoding="utf-8")) for doc in DOCS}
    for path, text in (texts | {HERE / "chart.svg": chart(results)}).items():
        if not checks:
            path.write_text(text, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != text:
            sys.exit(f"{path} differs from the recorded run. Run docs/figures/fill.py")


if __name__ == "__main__":
    main()

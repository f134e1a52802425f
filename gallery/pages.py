"""The gallery's Markdown."""

from dataclasses import dataclass
from pathlib import Path

ACROSS = 3
INTRODUCTION = """\
# Gallery

Every entry is a short script that you can copy. It saves its pictures in the current folder.
`python -m gallery.build` runs them all and writes these pages.
"""
SECTIONS = {
    "plots": ("Plots", "Each on a healthy run and on a broken one."),
    "findings": ("Findings", "How each arises, how it looks, and the run after the remedy."),
    "lessons": ("Lessons", "How MCMC behaves, on problems whose right answers are known."),
    "": ("Interactive", "With sliders, in a matplotlib window."),
}


@dataclass(frozen=True)
class Entry:
    script: Path  # from the gallery's folder
    title: str
    text: str
    printed: str
    pictures: list[str]

    @property
    def page(self):
        return f"pages/{self.script.stem}.md"

    def image(self, name):
        return f"images/{self.script.stem}-{name}.png"


def page(entry):
    images = [f"![{entry.title}: {name}](../{entry.image(name)})" for name in entry.pictures]
    headings = [name.replace("_", " ").capitalize() for name in entry.pictures]
    parts = [
        f"# {entry.title}",
        entry.text,
        table([headings, images]) if len(images) > 1 else images[0],
        f"```text\n{entry.printed.rstrip()}\n```" if entry.printed else "",
        f"[The script](../{entry.script.as_posix()}) · [The gallery](../README.md)",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def index(entries):
    parts = [INTRODUCTION]
    for folder, (heading, text) in SECTIONS.items():
        cells = [cell(entry) for entry in entries if entry.script.parent.name == folder]
        across = min(ACROSS, len(cells))
        cells += [""] * (-len(cells) % across)
        rows = [cells[start : start + across] for start in range(0, len(cells), across)]
        parts.append(f"## {heading}\n\n{text}\n\n{table([[''] * across, *rows])}\n")
    return "\n".join(parts)


def cell(entry):
    name = {
        "plots": f"`{entry.script.stem}`<br>",
        "findings": f"`{entry.script.stem.replace('_', '-')}`<br>",
    }.get(entry.script.parent.name, "")
    thumbnail = f"[![{entry.title}]({entry.image('thumbnail')})]({entry.page})"
    return f"{thumbnail}<br>{name}[{entry.title}]({entry.page})"


def table(rows):
    ruled = [rows[0], [":-:"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(row)} |" for row in ruled)

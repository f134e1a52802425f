"""Run every script, and write the gallery's pages and the README's picture of a report.

python -m gallery.build [--output DIR] [NAME ...]
"""

import argparse
import ast
import contextlib
import io
import multiprocessing
import runpy
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from matplotlib import pyplot
from PIL import Image, ImageOps

import mcdiag
import samplers
from gallery.explorer import DRAWS, Explorer
from gallery.pages import Entry, index, page
from mcdiag.findings import TITLES
from mcdiag.plots.png import rendered, small_png

HERE = Path(__file__).resolve().parent
DPI, THUMBNAIL = 110, (440, 250)
PICTURE_ORDER = ("healthy", "before")  # which come first


def scripts():
    """In the index's order. A plot or a finding without a script fails the build."""
    return [
        *(HERE / "plots" / f"{kind}.py" for kind in mcdiag.plots.KINDS),
        *(HERE / "findings" / f"{code.replace('-', '_')}.py" for code in TITLES),
        *sorted((HERE / "lessons").glob("*.py")),
        HERE / "explorer.py",
    ]


def build(script, output):
    """Run one script in an empty folder, and keep what it prints and saves."""
    pyplot.switch_backend("agg")
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()) as printed,
        pyplot.style.context([HERE / "gallery.mplstyle", {"savefig.dpi": DPI}]),
    ):
        names = runpy.run_path(str(script))
        saved = sorted(Path().glob("*.png"), key=lambda p: (p.stem not in PICTURE_ORDER, p.stem))
        pictures = {path.stem: Image.open(path).convert("RGB") for path in saved}
        if script.stem == "explorer":
            pictures = {"figure": explorer_at_its_end()}
    pyplot.close("all")

    title, text = ast.get_docstring(ast.parse(script.read_text("utf-8"))).split("\n\n", 1)
    entry = Entry(script.relative_to(HERE), title, text, printed.getvalue(), list(pictures))
    for name, picture in pictures.items():
        (output / entry.image(name)).write_bytes(small_png(picture))
    telling = pictures.get("before") or list(pictures.values())[-1]
    thumbnail = ImageOps.pad(telling, THUMBNAIL, Image.Resampling.LANCZOS, "white")
    (output / entry.image("thumbnail")).write_bytes(small_png(thumbnail))
    (output / entry.page).write_text(page(entry), "utf-8")
    return entry, untruth(script, names)


def untruth(script, names):
    """Where a finding's script no longer shows the finding and its remedy, what went wrong."""
    if script.parent.name != "findings":
        return None
    code = script.stem.replace("_", "-")
    before, after = ([found.code for found in names[run].findings] for run in ("before", "after"))
    faults = [found.code for found in names["after"].findings if found.severity != "note"]
    if code not in before:
        return f"{script.name}: the audit finds {before}, not {code}"
    if faults and code != "single-chain":  # whose remedy is meant to reveal a fault
        return f"{script.name}: after the remedy the audit still finds {after}"
    return None


def explorer_at_its_end():
    explorer = Explorer()
    while explorer.shown < DRAWS:
        explorer.advance()
    return rendered(explorer.figure, DPI)


def photograph_report(path):
    """The first screen of a report, as Chromium shows it."""
    if not (chromium := shutil.which("chromium")):
        print(f"{path} was not made: that needs chromium on the PATH", file=sys.stderr)
        return
    from playwright.sync_api import sync_playwright

    kernel = samplers.Gibbs(samplers.targets.TwoModeMixture(mu=2.9, rho=0))
    audit = mcdiag.audit(samplers.sample(kernel, seed=1))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        tab = browser.new_page(viewport={"width": 930, "height": 1400}, device_scale_factor=1.5)
        tab.set_content(audit.to_html())
        first = tab.locator("article").first.bounding_box()
        shot = tab.screenshot(
            clip={"x": 0, "y": 0, "width": 930, "height": first["y"] + first["height"] + 12}
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(small_png(Image.open(io.BytesIO(shot))))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--output", type=Path, help="write here, and leave the project as it is")
    parser.add_argument("names", nargs="*", help="rebuild only these scripts, such as `trapped`")
    options = parser.parse_args()
    if unknown := set(options.names) - {script.stem for script in scripts()}:
        parser.error(f"there is no script named {min(unknown)}")
    output = (options.output or HERE).resolve()
    for folder in ("images", "pages"):
        (output / folder).mkdir(parents=True, exist_ok=True)

    chosen = [script for script in scripts() if script.stem in options.names] or scripts()
    workers = min(multiprocessing.cpu_count(), 4, len(chosen))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        entries, untruths = zip(*pool.map(build, chosen, [output] * len(chosen)), strict=True)
    if not options.names:
        (output / "README.md").write_text(index(entries), "utf-8")
        photograph_report(
            (output if options.output else HERE.parent / "docs/images") / "report.png"
        )
    sys.exit("\n".join(filter(None, untruths)) or None)


if __name__ == "__main__":
    main()

"""The command line: arguments in, one library call, exit status out."""

import atexit
import gc
import os
import runpy
import sys
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import mcdiag
from mcdiag.errors import InputError, InputWarning
from mcdiag.text import printable

UNUSABLE_INPUT = 2
DEMO_REPORT = "mcdiag-demo.html"

app = typer.Typer(
    help="Can this MCMC run be trusted? If not, what went wrong, and what next?",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class FailOn(StrEnum):
    warn = "warn"
    fail = "fail"


Files = Annotated[
    list[str], Argument(metavar="FILES...", help="Files, folders or globs of one run.")
]
Variables = Annotated[
    list[str] | None, Option("--var", metavar="NAME", help="Use only this variable; repeatable.")
]
BurnIn = Annotated[
    str | None, Option(metavar="N", help='First draws to drop: a count, a fraction or "auto".')
]
Json = Annotated[bool, Option("--json", help="Print JSON at full precision.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Compute on this running Dask cluster.")
]
Output = Annotated[Path, Option("--output", "-o", metavar="FILE", help="Where to write.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"mcdiag {mcdiag.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def audit(
    files: Files,
    var: Variables = None,
    burn_in: BurnIn = None,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML report.")] = None,
    json: Json = False,
    fail_on: Annotated[FailOn, Option(help="The mildest verdict that exits 1.")] = FailOn.warn,
    rhat_max: Annotated[float | None, Option(help="Also require this R-hat.")] = None,
    ess_min: Annotated[float | None, Option(help="Require this bulk and tail ESS.")] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="CODE", help="Leave out this finding; repeatable.")
    ] = None,
    log_density: Annotated[
        str | None, Option(metavar="FILE.py:NAME", help="Run this file and use its function.")
    ] = None,
    density_vars: Annotated[
        list[str] | None,
        Option(
            "--density-var", "--density-vars", metavar="NAME", help="Its arguments; repeatable."
        ),
    ] = None,
    vectorized: Annotated[bool, Option("--vectorized", help="It takes a row a point.")] = False,
    max_evaluations: Annotated[int, Option(help="Evaluate it at most this often.")] = 50_000,
    scheduler: Scheduler = None,
) -> None:
    """Give a verdict and name the cause. Exits 0 on pass, 1 on warn or fail, 2 on bad input."""
    from mcdiag.report.data import write_json

    _check_output(report, files, ".html", ".htm")
    with _computing_on(scheduler), redirect_stdout(sys.stderr):  # the user's code may print
        result = mcdiag.audit(
            files,
            log_density=_user_function(log_density) if log_density else None,
            var_names=var,
            burn_in=_burn_in(burn_in),
            rhat_max=rhat_max,
            ess_min=ess_min,
            ignore=[code for codes in ignore or () for code in codes.split(",")],
            density_vars=density_vars,
            vectorized=vectorized,
            max_evaluations=max_evaluations,
        )
        if report:
            result.to_html(report)
            _tell(f"wrote {report}")
    if json:
        write_json(result.to_dict(), sys.stdout)
    else:
        _print_audit(result)
    raise typer.Exit(int(result.verdict in ("fail", fail_on.value)))


@app.command()
def summary(
    files: Files,
    var: Variables = None,
    burn_in: BurnIn = None,
    quantile: Annotated[
        list[float] | None, Option(metavar="P", help="Show this quantile; repeatable.")
    ] = None,
    csv: Annotated[bool, Option("--csv", help="Print CSV at full precision.")] = False,
    json: Json = False,
    scheduler: Scheduler = None,
) -> None:
    """Print each scalar's estimates, their errors, ESS and R-hat."""
    from mcdiag.report.data import as_csv, summary_data, write_json
    from mcdiag.report.table import table_text
    from mcdiag.statistics import QUANTILES

    if csv and json:
        raise InputError("choose one of --csv and --json")
    with _computing_on(scheduler):
        trace, drop = _loaded(files, var, burn_in)
        table = mcdiag.summary(trace, burn_in=drop, quantiles=quantile or QUANTILES)
    if csv:
        print(as_csv(table), end="")
    elif json:
        write_json(summary_data(table), sys.stdout)
    else:
        print(table_text(table))


@app.command()
def plot(
    kind: Annotated[
        str,
        Argument(
            help="trace, rank, rank_ecdf, autocorrelation, ess, evolution, running_mean, pairs, "
            "energy, modes or overview."
        ),
    ],
    files: Files,
    output: Output,
    var: Variables = None,
    burn_in: BurnIn = None,
    scheduler: Scheduler = None,
) -> None:
    """Draw one figure as .png, .svg or .pdf."""
    name = kind.replace("-", "_")
    if name not in mcdiag.plots.KINDS:
        raise InputError(f"there is no plot {kind!r}; choose from {', '.join(mcdiag.plots.KINDS)}")
    _check_output(output, files, ".png", ".svg", ".pdf")
    with _computing_on(scheduler):
        trace, drop = _loaded(files, var, burn_in)
        getattr(mcdiag.plots, name)(trace, var_names=var, burn_in=drop).savefig(output)
    _tell(f"wrote {output}")


@app.command()
def convert(files: Files, output: Output, var: Variables = None, burn_in: BurnIn = None) -> None:
    """Save a run as netCDF in ArviZ's layout."""
    drop = _loaded(files, var, burn_in)[1] if burn_in == "auto" else _burn_in(burn_in)
    mcdiag.convert(files, output, var_names=var, burn_in=drop)
    _tell(f"wrote {output}")


@app.command()
def demo() -> None:
    """Sample a two-mode mixture, audit it and write a report."""
    import samplers

    _tell("sampling a mixture of two Gaussians with a Gibbs sampler")
    kernel = samplers.Gibbs(samplers.targets.TwoModeMixture(mu=2.9, rho=0.0))
    result = mcdiag.audit(samplers.sample(kernel, chains=4, draws=1000, seed=1))
    _print_audit(result)
    result.to_html(DEMO_REPORT)
    print(f"\nReport: {Path(DEMO_REPORT).resolve()}")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.simplefilter("default", InputWarning)
    warnings.showwarning = lambda message, *_, **__: _tell(str(message))
    # Collecting garbage among the libraries' objects would take a quarter of a short command.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    try:
        app()
    except (InputError, OSError, MemoryError) as error:
        _tell(f"error: {str(error) or 'out of memory'}")
        sys.exit(UNUSABLE_INPUT)


def _tell(message: str) -> None:
    print(f"mcdiag: {printable(message)}", file=sys.stderr)


def _print_audit(result: "mcdiag.Audit") -> None:
    from rich.console import Console

    from mcdiag.report.terminal import audit_text

    console = Console()
    console.print(audit_text(result, min(console.width, 100)), soft_wrap=True)


def _burn_in(text: str | None) -> Any:
    if text is None or text == "auto":
        return text
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise InputError(f'--burn-in takes a count, a fraction or "auto", not {text!r}') from None


def _loaded(files: list[str], var: list[str] | None, burn_in: str | None) -> tuple[Any, Any]:
    """The run and the burn-in to drop from it, which an audit finds if it is "auto"."""
    drop, trace = _burn_in(burn_in), mcdiag.load(files, var_names=var)
    if drop == "auto":
        drop = mcdiag.audit(trace, burn_in="auto").settled.trace.burn_in
        _tell(f"dropped a burn-in of {drop} draws")
    return trace, drop


def _check_output(output: Path | None, files: list[str], *suffixes: str) -> None:
    """Refuse before the work, and so that a forgotten name cannot overwrite a chain."""
    if output is None:
        return
    if output.suffix.lower() not in suffixes:
        raise InputError(f"{output}: the name must end in {' or '.join(suffixes)}")
    if not output.absolute().parent.is_dir():
        raise InputError(f"{output}: there is no folder {output.parent}")
    if output.exists() and any(os.path.exists(file) and output.samefile(file) for file in files):
        raise InputError(f"{output}: this is an input, and would be overwritten")


def _computing_on(scheduler: str | None) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext()
    from mcdiag.blocks.cluster import joined

    return joined(scheduler)


def _user_function(reference: str) -> Callable[[Any], Any]:
    file, _, name = reference.rpartition(":")
    if not file or not Path(file).is_file():
        raise InputError(f"--log-density takes FILE.py:NAME of an existing file, not {reference!r}")
    sys.path.insert(0, str(Path(file).resolve().parent))  # as `python FILE.py` would
    try:
        function = runpy.run_path(file).get(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"{file}: running it raised {error!r}") from error
    if not callable(function):
        raise InputError(f"{file}: it defines no function {name!r}")
    return function  # type: ignore[no-any-return]

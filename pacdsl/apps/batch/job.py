"""A batch from start to end: what is left to do, building it, and the summaries."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from base64 import b64decode
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

from pacdsl.apps.batch import contact_sheet, thumbnails
from pacdsl.apps.batch.folder import Folder, journal_fault
from pacdsl.apps.batch.plan import Plan, in_plan
from pacdsl.apps.batch.plot import Plot, load_library
from pacdsl.apps.batch.results import Outcome, Row, outcome_of, write_results
from pacdsl.apps.batch.variants import Family, Variant
from pacdsl.dsl import limits, spelling
from pacdsl.dsl.atomic import unwritable
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.runtimes.formats.targets import Target
from pacdsl.runtimes.host import replaces
from pacdsl.runtimes.messages import Report, Request

RESULTS, PLOT = "results.csv", "plot.png"
# These may be the machine's fault rather than the variant's, so the next run tries again.
_PASSING = ("kernel-crash", "cancelled", "cluster", "internal-error", "output-unwritable", "unreadable", "rhino-failed")
# Every other variant would fail in the same way.
_FATAL = ("missing-library", "rhino-settings", "rhino-unreachable", "rhino-key", "rhino-protocol")

Builder = Callable[[Iterable[tuple[Variant, Request]], Path], Generator[tuple[Variant, Report], None, None]]
Redo = Literal["failed", "all"] | None


class Standing(NamedTuple):
    done: int
    failed: int
    total: int


@dataclass
class Summary:
    """Failures are grouped by code and line; `examples` has the first of each group."""

    passed: int = 0
    reused: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    examples: dict[str, tuple[Variant, Diagnostic]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)


@dataclass
class Job:
    """`request` has the settings that all variants share. `inputs` are files, beside the plan's, to leave alone.

    An extension may be followed by the outputs that its files are limited to, as for `-o`.
    """

    plan: Plan
    family: Family
    out: Path
    extensions: Sequence[str]
    request: Request
    redo: Redo = None
    inputs: Sequence[Path] = ()

    def __post_init__(self) -> None:
        settings = [self.request.get(key) for key in ("runtime", "files_optional")]
        shared = [version("pacdsl"), self.plan.program.title, sorted(self.plan.digests.items()), settings]
        self._shared = hashlib.sha256(json.dumps([shared, self.plan.fixed, sorted(self.extensions)]).encode())
        for ending in self.extensions:
            self._check_outputs(Target.of(ending))
        self._timeout = self.request.get("timeout") or limits.KERNEL_SECONDS

    def _check_outputs(self, target: Target) -> None:
        for name in target.outputs or ():
            if name not in self.plan.outputs:
                hint = f"the plan outputs {spelling.listed(self.plan.outputs)}"
                raise Fault("unknown-name", f"there is no output `{name}` to write as {target.file}", hint)

    def run(self, build: Builder, on_progress: Callable[[Standing], None] = lambda standing: None) -> Summary:
        try:
            with Folder(self.out) as folder, ThreadPoolExecutor(1) as aside:
                aside.submit(load_library)
                reused = self._build(folder, build, on_progress)
                return self._summarise(folder, Summary(reused=reused), aside)
        except OSError as problem:
            raise unwritable(problem, f"`{problem.filename2 or problem.filename or self.out}`") from None
        except sqlite3.Error as problem:
            raise journal_fault(self.out, problem) from None

    def _build(self, folder: Folder, build: Builder, on_progress: Callable[[Standing], None]) -> int:
        """Returns how many were finished already."""
        variants = self.family.variants
        left, failed = [], 0
        for variant in variants:
            if outcome := self._finished(folder, variant):
                failed += self._has_failed(outcome)
            else:
                left.append(variant)
        names = [Target.of(name).file for variant in left for name in self._names(variant)]
        folder.refuse_others([RESULTS, PLOT, *contact_sheet.page_names(len(variants)), *names])
        stems = ["", *(variant.stem for variant in left)]
        self._refuse_inputs(name for stem in stems for name in folder.names_of(stem))
        # First, so that an interrupted batch leaves nothing that was built from other inputs.
        for stem in stems:
            folder.forget(stem)
        reused = len(variants) - len(left)
        on_progress(Standing(reused, failed, len(variants)))
        if left:
            with closing(build(((variant, self._request(variant)) for variant in left), folder.drafts)) as built:
                for done, (variant, report) in enumerate(built, start=reused + 1):
                    failed += self._has_failed(self._file(folder, variant, report))
                    on_progress(Standing(done, failed, len(variants)))
        return reused

    def _finished(self, folder: Folder, variant: Variant) -> Outcome | None:
        if self.redo == "all" or not folder.finished(variant.stem, self._key(variant)):
            return None
        outcome = Outcome(**folder.outcome(variant.stem))
        if error := outcome.first_error:
            given_longer = error.code == "timeout" and self._timeout > outcome.timeout
            return None if self.redo or given_longer or error.code in _PASSING else outcome
        return outcome

    def _key(self, variant: Variant) -> str:
        key = self._shared.copy()
        key.update(json.dumps([variant.stem, variant.values], sort_keys=True).encode())
        return key.hexdigest()

    def _names(self, variant: Variant) -> list[str]:
        return [variant.stem + extension for extension in self.extensions]

    def _refuse_inputs(self, names: Iterable[str]) -> None:
        # Names that differ by case are one file on Windows and macOS.
        inputs = {str(path.resolve()).casefold(): path for path in (*self.plan.host.reads, *self.inputs)}
        out = self.out.resolve()
        alike = ((name, inputs.get(str(out / name).casefold())) for name in names)
        if name := next((name for name, read in alike if read and replaces(out / name, [read])), None):
            message = f"`{self.out / name}` is read by this batch, so it isn't replaced"
            raise Fault("output-is-input", message, "choose another `--out`")

    def _request(self, variant: Variant) -> Request:
        return {
            **self.request,
            "plan": self.plan.name,
            "source": self.plan.source.text,
            "directory": str(self.plan.folder),
            "parameters": {**self.plan.fixed, **variant.values},
            "files": self._names(variant),
            "products": {"picture": thumbnails.PRODUCT},
        }

    def _file(self, folder: Folder, variant: Variant, report: Report) -> Outcome:
        outcome = outcome_of(self.plan, variant, report, self._timeout)
        if (error := outcome.first_error) and error.code in _FATAL:
            raise Fault(error.code, error.message, error.hint)
        picture = b64decode(drawn) if (drawn := report.get("products", {}).get("picture")) else None
        folder.keep(variant.stem, self._key(variant), outcome._asdict(), picture, outcome.files)
        return outcome

    def _has_failed(self, outcome: Outcome) -> bool:
        return outcome.error is not None and not self._is_dropped(outcome)

    def _is_dropped(self, outcome: Outcome) -> bool:
        """A `require` that needs a measurement can refuse a sample only once it is built."""
        return self.family.sampled and outcome.ruled_out

    def _rows(self, folder: Folder) -> Iterator[Row]:
        for variant in self.family.variants:
            if not self._is_dropped(outcome := Outcome(**folder.outcome(variant.stem))):
                yield variant, outcome

    def _summarise(self, folder: Folder, summary: Summary, aside: ThreadPoolExecutor) -> Summary:
        plot = Plot(self.plan, self.family.variants)
        for variant, outcome in self._rows(folder):
            plot.add(outcome)
            if error := outcome.first_error:
                group = f"{error.code} {(in_plan(error) or ())[:2]}"
                summary.failures[group] += 1
                summary.examples.setdefault(group, (variant, error))
            else:
                summary.passed += 1
        counted = summary.passed + summary.failures.total()
        if not counted:
            raise Fault("no-samples", "once they were measured, the plan ruled out every sample", "narrow the ranges")
        plotted = aside.submit(plot.draw, folder.drafts / PLOT)
        write_results(folder.drafts / RESULTS, self.plan, self._rows(folder))
        folder.publish([RESULTS])
        tiles = ((variant, outcome, folder.picture(variant.stem)) for variant, outcome in self._rows(folder))
        pictures = [*contact_sheet.draw(folder.drafts, self.plan, plot.varied, tiles, counted), PLOT]
        plotted.result()
        folder.publish(pictures)
        summary.files = [RESULTS, *pictures]
        summary.notes += self._notes(folder, len(self.family.variants) - counted)
        return summary

    def _notes(self, folder: Folder, dropped: int) -> Iterator[str]:
        if dropped:
            yield f"ruled out by the plan once they were measured, and not counted: {dropped:,} of the samples"
        if folder.set_aside:
            yield f"changed since a batch wrote them, and so kept: {spelling.listed(folder.set_aside, most=5)}"
        if others := folder.left_from_others(variant.stem for variant in self.family.variants):
            yield f"left as they were: {others:,} files of earlier variants that aren't in this batch"
        now = self.plan.read_digests()
        if changed := [name for name, digest in self.plan.digests.items() if now[name] != digest]:
            yield f"{spelling.listed(changed)} changed while the batch ran; run it again to bring it up to date"

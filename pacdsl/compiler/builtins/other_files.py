"""Tables and other plans"""

from typing import Annotated, Any, Literal

from pacdsl.compiler.declare import Context, builtin
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.signatures import KnownArguments
from pacdsl.dsl.types import Type

_CELLS = ("Int", "Quantity", "Text", "Bool", "Point", "Point2", "Direction")


def _table_type(call: KnownArguments) -> Type:
    declared = call.declared
    if declared and declared.is_error:
        return types.ERROR
    if not (declared and declared.is_table and all(part.name in _CELLS for part in declared.parts)):
        message = "`read` takes its columns from the step's type, which must be a list of records of numbers and text"
        raise Fault("type-mismatch", message, 'write `rows: [{x: Length, name: Text}] = read("survey.csv")`')
    return declared


@builtin(
    'rows: [{x: Length, name: Text}] = read("survey.csv")\nexpect rows[0].x == 1.5m and rows[0].name == "A"',
    result_rule=_table_type,
)
def read(
    context: Context,
    file: str,
    *,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
    blank: str | None = None,
) -> Annotated[list[dict[str, Any]], types.list_of(Type("Record"))]:
    """A CSV or .xlsx file's rows. The step's type names the columns: `rows: [{x: Length, name: Text}] = read("a.csv")`.

    Headings match in any letter case, with `_` for a space. A cell's unit beats the heading's, which beats the plan's.
    A blank cell is an error, unless it is Text and `blank` gives the text to take. `decimal` settles a number such as
    1,234, and `encoding` is for a file that isn't UTF-8. `sheet` is the title of a workbook's sheet, and is by default
    the first that is visible.
    """
    from pacdsl.compiler.tables.cells import MARKS
    from pacdsl.compiler.tables.records import Options, read_records

    path, call = context.locate(file), context.call
    options = Options(MARKS[decimal] if decimal else None, encoding or "utf-8", sheet, blank)
    # An editor's host takes no digests.
    version = f"{context.host.digest(path)} {path.stat().st_mtime_ns}"
    rows, left_out = read_records(path, version, file, call.type.element, call.unit, options)
    if left_out:
        hint = "if one of them is data, fill in its cells or rename it; otherwise the table is read as it should be"
        context.warn(Fault("rows-left-out", f"in `{file}`, {left_out}", hint, severity="warning"))
    return rows


@builtin('output pin = build("pin.pac", d=12).pin\nexpect size(pin).x ~= 12', builds_plan=True)
def build(file: str) -> Annotated[dict[str, Any], Type("Record")]:
    """Another plan's outputs, with its parameters set by name: `build("shaft.pac", d=12).shaft`.

    Names, types and ranges are checked with no kernel, and bare numbers take the calling plan's unit. The other plan's
    `require`s and `expect`s must hold. A part is known by the name of its output, unless `style` gives it another.
    """
    raise AssertionError("the checker puts the plan itself in this function's place")

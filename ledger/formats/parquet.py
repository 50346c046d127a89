"""Parquet files, as rows of plain JSON values."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

from ledger.errors import InvalidInput
from ledger.formats import dates
from ledger.records import exact

ROWS_AT_ONCE = 1024
BYTES_AT_ONCE = 8 << 20
DATA_FRAME_INDEX = "__index_level_"


class Damaged(InvalidInput):
    """The file as a whole cannot be read."""


def columns(path: Path) -> list[str]:
    with _opened(path) as file:
        return _names(file)


def rows(path: Path) -> Iterator[dict[str, Any]]:
    """Dates become ISO text, and NaN becomes None, which is how data frames write an empty cell."""
    with _opened(path) as file:
        names = _names(file)
        for group in range(file.num_row_groups):
            size = file.metadata.row_group(group)
            at_once = min(max(BYTES_AT_ONCE * size.num_rows // max(size.total_byte_size, 1), 1), ROWS_AT_ONCE)
            for batch in file.iter_batches(at_once, row_groups=[group], columns=names, use_threads=False):
                for values in zip(*map(_values, batch.columns), strict=True):
                    yield dict(zip(batch.schema.names, values, strict=True))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    with path.open("rb") as stream:
        try:
            yield pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        except (pyarrow.ArrowException, OSError, OverflowError, ValueError) as error:
            raise Damaged(f"it is damaged, or not Parquet ({error!s:.100}); export it again") from None


def _names(file: Any) -> list[str]:
    return [name for name in file.schema_arrow.names if not name.startswith(DATA_FRAME_INDEX)]


def _values(column: Any) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_float16(column.type):
        column = pyarrow.array([float(str(each)) for each in column.to_numpy(zero_copy_only=False)], pyarrow.float64())
    elif pyarrow.types.is_float32(column.type):
        # Widened as it is, 0.9 would become 0.89999998.
        column = column.cast(pyarrow.string()).cast(pyarrow.float64())
    elif pyarrow.types.is_timestamp(column.type):
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    elif pyarrow.types.is_time64(column.type):
        column = column.cast(pyarrow.time64("us"), safe=False)
    elif pyarrow.types.is_duration(column.type):
        column = column.cast(pyarrow.duration("us"), safe=False)
    return [_plain(value) for value in column.to_pylist()]


def _plain(value: Any) -> Any:
    match value:
        case str() | None:
            return value
        case float() if math.isnan(value):
            return None
        case Decimal():
            return int(value) if value == value.to_integral_value() else exact.fraction(str(value))
        case date() | time():
            return value.isoformat()
        case timedelta():
            return dates.duration(value)
        case UUID():
            return str(value)
        case bytes():
            # What is not UTF-8 is then refused with its row and field.
            return value.decode(errors="surrogateescape")
        case [tuple(), *_]:  # a map
            return _plain(dict(value))
        case list():
            return [_plain(item) for item in value]
        case dict():
            # A struct has every field that any row uses.
            return {name: _plain(item) for name, item in value.items() if item is not None}
    return value

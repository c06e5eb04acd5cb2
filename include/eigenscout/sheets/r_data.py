"""R's saved data, the form in which its packages ship their tables."""

import io
import warnings
from typing import Any

import pyarrow as pa

from eigenscout.errors import InputError


def read_r_data(content: bytes, name: str) -> pa.Table:
    """The one data frame in an .rda file."""
    import pandas as pd
    import rdata

    def as_dates(days: Any, _: object) -> Any:
        return pd.array(pd.to_datetime(days, unit="D"))

    constructors = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": as_dates}
    try:
        with warnings.catch_warnings(action="ignore"):  # of each class, such as a tibble, that it reads as its parent
            objects = rdata.read_rda(io.BytesIO(content), constructor_dict=constructors)
        frames = [pa.Table.from_pandas(one, preserve_index=False) for one in objects.values() if hasattr(one, "iloc")]
    except Exception as error:  # the library has no error of its own, and a damaged file can raise any
        raise InputError(
            f"{name} is not a whole R data file ({error}). Download it again, or save it as CSV."
        ) from None
    if len(frames) != 1:
        raise InputError(f"{name} holds {len(frames)} data frames. Save the one that you need, by itself.")
    return frames[0]

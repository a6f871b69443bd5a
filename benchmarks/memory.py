"""`make bench-memory`: the peak memory of `inspect` on 2 GB files. It needs 3 GB of free disk."""

import gzip
import tempfile
from pathlib import Path

import numpy as np

import tfr_tutorial as tt
from benchmarks.measuring import heading, peak_megabytes, row, verdict

FILE_BYTES = 2_000_000_000
INSPECT = """
import tfr_tutorial as tt
report = tt.inspect_records(sys.argv[1])
assert (report.records, report.payload, report.problems) == (int(sys.argv[2]), "Example", [])
"""


def main() -> None:
    pixels = tt.load_mnist().train.images.ravel()
    heading("File", "Largest record", "Peak memory", "Target")
    for record_bytes in (10_000, 250_000_000):
        with tempfile.TemporaryDirectory() as scratch:
            rows = max(1, 20_000_000 // record_bytes)
            tt.write_records(Path(scratch, "part"), {"x": np.resize(pixels, (rows, record_bytes))})
            part = next(Path(scratch, "part").glob("*-of-*")).read_bytes()
            copies, path = -(-FILE_BYTES // len(part)), Path(scratch, "file")
            for compression in ("NONE", "GZIP"):
                with gzip.open(path, "wb", 1) if compression == "GZIP" else path.open("wb") as file:
                    for _ in range(copies):
                        file.write(part)
                peak, allowed = (
                    peak_megabytes(INSPECT, path, rows * copies),
                    200 + 3 * record_bytes / 1e6,
                )
                row(
                    f"{copies * len(part) / 1e9:.1f} GB of records, {compression}",
                    f"{record_bytes / 1e6:g} MB",
                    f"{peak:.0f} MB",
                    verdict(f"{allowed:.0f} MB", peak <= allowed),
                )


if __name__ == "__main__":
    main()

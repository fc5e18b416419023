"""Fuzzes btor2smt's own readers: `python -m tests.fuzz_readers [READER...] [--seconds N]`.

A file must be read, or refused in one short printable line that names the file and a place in it.
Exit 1 for anything else: an exception, ten CPU seconds on one file, a false certificate accepted.
"""

import argparse
import tempfile
import time
from pathlib import Path

from btor2smt.run.containment import memory_cap
from tests.fuzz_readers.campaign import Campaign
from tests.fuzz_readers.targets import READERS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", metavar="READER", help=", ".join(READERS))
    parser.add_argument("--seconds", type=float, default=600, help="wall time for each reader")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.readers) - set(READERS):
        parser.error(f"no reader is called {', '.join(unknown)}")
    clean = [fuzz(name, arguments.seconds, arguments.seed) for name in arguments.readers or READERS]
    return 0 if all(clean) else 1


def fuzz(reader, seconds, seed):
    campaign = Campaign(reader, seed)
    end, cpu = time.monotonic() + seconds, time.process_time()
    with memory_cap(2 << 30):
        while time.monotonic() < end:
            campaign.step()
    print(
        f"{reader}: {campaign.executions:,} files in {time.process_time() - cpu:.0f} CPU seconds, "
        f"{campaign.accepted:,} read, {len(campaign.diagnostics)} kinds of diagnostic, "
        f"{len(campaign.faults)} faults",
        flush=True,
    )
    if campaign.faults:
        folder = Path(tempfile.mkdtemp(prefix=f"btor2smt-{reader}-"))
        for number, (fault, data) in enumerate(campaign.faults.items()):
            (folder / str(number)).write_bytes(data)
            print(f"  {folder / str(number)}: {fault!a}", flush=True)
    return not campaign.faults


raise SystemExit(main())

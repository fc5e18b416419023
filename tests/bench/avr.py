"""Four of AVR's workers at once: `python avr.py MODEL SECONDS` prints the first verdict."""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

WORKERS = [
    "--backend y2 --split",
    "--backend y2 --abstract sa",
    "--backend bt --abstract sa --bmc",
    "--backend bt --abstract sa --kind",
]
VERDICTS = {"avr-h": "unsat", "avr-v": "sat"}


def _verdict(folder):
    results = (path.read_text()[:5] for path in folder.glob("work_*/result.pr"))
    return next((VERDICTS[result] for result in results if result in VERDICTS), None)


def main(model, seconds):
    """AVR hands its arguments to a shell, so it gets a copy of the model under a plain name."""
    program, deadline = Path(shutil.which("avr.py")).resolve(), time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as name:
        copy = shutil.copy(model, Path(name, "model.btor2"))
        workers = [
            subprocess.Popen(
                [sys.executable, program, copy, "-o", name, "-n", str(number), *flags.split()],
                cwd=program.parent,
                stdout=subprocess.DEVNULL,
            )
            for number, flags in enumerate(WORKERS)
        ]
        while time.monotonic() < deadline and not _verdict(Path(name)):
            if all(worker.poll() is not None for worker in workers):
                break
            time.sleep(0.02)
        print(_verdict(Path(name)) or "unknown")
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))

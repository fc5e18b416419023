"""Feeds one reader damaged files. One that draws a new diagnostic is damaged further."""

import re
import signal
import traceback
from contextlib import contextmanager
from random import Random

from btor2smt import InputError
from tests.fuzz_readers.mutations import mutate, words_of
from tests.fuzz_readers.targets import FILE, READERS

_PATIENCE = 10  # CPU seconds for one file
_LONGEST_MESSAGE = 500
_LARGEST_KEPT = 10_000


class Campaign:
    def __init__(self, reader, seed):
        self.executions = self.accepted = 0
        self.diagnostics = set()
        self.faults = {}  # the shortest file for each kind of fault
        self._random = Random(seed)
        self._sound, self._damaged = READERS[reader](), []
        words = {word for sample in self._sound for word in words_of(sample.data)}
        self._vocabulary = sorted(word for word in words if not word.isdigit())

    def step(self):
        random = self._random
        pool = self._damaged if self._damaged and random.random() < 0.2 else self._sound
        sample = random.choice(pool)
        data = mutate(sample.data, random, self._vocabulary)
        self.executions += 1
        try:
            with _watchdog():
                sample.use(data)
        except InputError as error:
            if flaw := _flaw(error, data):
                self._note(f"{flaw}: {_shape(error.message)[:80]}", data)
            elif (shape := _shape(error.message)) not in self.diagnostics:
                self.diagnostics.add(shape)
                if len(data) < _LARGEST_KEPT:
                    self._damaged.append(sample._replace(data=data))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1 - isinstance(error, TimeoutError)]
            self._note(f"{type(error).__name__} at {place.filename}:{place.lineno}", data)
        else:
            self.accepted += 1

    def _note(self, fault, data):
        self.faults[fault] = min(self.faults.get(fault, data), data, key=len)


@contextmanager
def _watchdog():
    def expire(*_):
        raise TimeoutError

    previous = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, _PATIENCE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


def _flaw(error, data):
    """Why this is no clean diagnostic."""
    if error.file != FILE:
        return "no file"
    if offset := re.match(r"byte (\d+): ", error.message):
        if int(offset[1]) > len(data) + 1:
            return "no byte of the file"
    elif not error.line:
        return "no line of the file"
    if not 1 <= (error.line or 1) <= len((data + b".").splitlines()):
        return "no line of the file"
    if len(error.message) > _LONGEST_MESSAGE:
        return "too long"
    return None if error.message.isprintable() else "control characters"


def _shape(message):
    """The message without what it quotes of the file."""
    return re.sub(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[\d,]+""", "_", message)

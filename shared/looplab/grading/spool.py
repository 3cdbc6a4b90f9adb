"""Keep bulky values on disk, so that memory does not grow with the class."""

import os
import pickle
import threading
from typing import IO


class Spool[T]:
    """Values in a nameless temporary file, which only this process can reach."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._lock = threading.Lock()  # the runner may draw its jobs on another thread

    def put(self, value: T) -> int:
        """Store a value, and return the ticket that gets it back."""
        with self._lock:
            ticket = self._file.seek(0, os.SEEK_END)
            pickle.dump(value, self._file)
        return ticket

    def get(self, ticket: int) -> T:
        with self._lock:
            self._file.seek(ticket)
            value: T = pickle.load(self._file)
        return value

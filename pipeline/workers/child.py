"""A worker process: reads tasks on standard input and answers on standard output."""

import ctypes
import itertools
import logging
import os
import platform
import queue
import signal
import struct
import sys
import threading
from typing import BinaryIO

import psutil

from jamline.models.errors import UserError
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.pipeline.workers import wire

LENGTH = struct.Struct("!I")  # before each message

log = logging.getLogger("jamline.worker")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent finishes the last clip first
    _lower_priority(int(sys.argv[1]))
    # The pipes are moved aside, so that nothing a library prints or reads can corrupt them.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(inbox, messages), daemon=True).start()
    shelf = Shelf(ModelOptions())
    for done in itertools.count():
        answer = _perform(messages.get(), shelf)
        try:
            outbox.write(LENGTH.pack(len(answer)) + answer)
            outbox.flush()
        except OSError:
            os._exit(0)
        if not done:
            _return_memory()


def _read(inbox: BinaryIO, messages: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, and this process then ends too, even mid-task."""
    while len(head := inbox.read(LENGTH.size)) == LENGTH.size:
        [length] = LENGTH.unpack(head)
        if len(message := inbox.read(length)) == length:
            messages.put(message)
    os._exit(0)


def _perform(message: bytes, shelf: Shelf) -> bytes:
    try:
        return wire.pack_outcome(wire.unpack_task(message).perform(shelf))
    except UserError as error:
        return wire.pack_outcome(error)
    except Exception:
        log.exception("A task failed")
        return wire.pack_outcome(UserError("The models failed on that: the host's log says why."))


def _return_memory() -> None:
    """glibc keeps what was freed while the first task loaded and converted its models."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _lower_priority(niceness: int) -> None:
    if sys.platform != "win32":
        os.nice(niceness)
    elif niceness:
        lowest = niceness >= 19
        psutil.Process().nice(
            psutil.IDLE_PRIORITY_CLASS if lowest else psutil.BELOW_NORMAL_PRIORITY_CLASS
        )


if __name__ == "__main__":
    main()

"""Refuses every connection and name look-up that would leave this machine."""

import ipaddress
import sys
from contextlib import contextmanager

_ADDRESSED = {"socket.connect", "socket.sendto", "socket.sendmsg"}


class LeftLoopback(RuntimeError):
    """Not an OSError, so that no client takes it for a passing fault and tries again."""


def _is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host in (None, "", "localhost")
    return address.is_loopback or address.is_unspecified


class _Guard:
    closed = False

    def __call__(self, event, arguments):
        if not self.closed:
            return
        if event in _ADDRESSED and isinstance(arguments[1], tuple):
            host = arguments[1][0]
        elif event == "socket.getaddrinfo":
            host = arguments[0]
        else:
            return
        if not _is_local(host):
            raise LeftLoopback(f"Tests may reach only this machine, not {host!r}")

    @contextmanager
    def set(self, *, closed):
        before, self.closed = self.closed, closed
        try:
            yield
        finally:
            self.closed = before


guard = _Guard()
sys.addaudithook(guard)

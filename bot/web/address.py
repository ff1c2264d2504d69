"""Where the pages are served, and whether other people can reach them there."""

import ipaddress
import socket
from contextlib import suppress

import aiohttp
from pydantic import Field, PositiveFloat, field_validator
from yarl import URL

from jamline.models.errors import UserError
from jamline.models.options import EnvSettings

NO_PUBLIC_ADDRESS = (
    "Pages need a public address: ask the bot's host to set JAMLINE_PUBLIC_URL, as docs/page.md"
    " describes."
)
_PRIVATE_ENDINGS = (".local", ".localhost", ".lan", ".home", ".internal", ".home.arpa")


class WebOptions(EnvSettings):
    public_url: str | None = None  # the HTTPS address that leads to the port below
    web_host: str = "127.0.0.1"
    web_port: int = Field(default=8765, ge=0, le=65535)
    upload_mb: PositiveFloat = 2000  # three hours of CD-quality WAV

    @field_validator("public_url")
    @classmethod
    def _as_folder(cls, text: str | None) -> str | None:
        if text is None:
            return None
        with suppress(ValueError):
            url = URL(text.strip() if "://" in text else f"https://{text.strip()}")
            if url.scheme in ("http", "https") and url.host and not url.user:
                return str(url.with_path(url.path.rstrip("/") + "/"))
        raise UserError("Write JAMLINE_PUBLIC_URL like https://jam.example.org.")

    @property
    def is_open(self) -> bool:
        """Whether anyone but this machine's users may reach the pages."""
        return self.public_url is not None or not _is_loopback(self.web_host)

    def answers_to(self, host: str) -> bool:
        """Any other name may be a stranger's, pointed at this machine to get past the browser."""
        if _is_loopback(host) or (self.public_url and host == URL(self.public_url).raw_host):
            return True
        machine = socket.gethostname().casefold()
        ours = host in (self.web_host, machine, f"{machine}.local") or _as_ip(host) is not None
        return ours and not _is_loopback(self.web_host)


def _as_ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(host)
    return None


def _is_loopback(host: str) -> bool:
    return address.is_loopback if (address := _as_ip(host)) else host == "localhost"


def require_public(address: str) -> None:
    """Refuses an address that works only on the host's own machine or network."""
    url = URL(address)
    host = url.host or ""
    ip = _as_ip(host)
    is_public = ip.is_global if ip else "." in host and not host.endswith(_PRIVATE_ENDINGS)
    if url.scheme != "https" or not is_public:
        raise UserError(
            "Bandmates could not safely open the pages' address: ask the bot's host to set"
            " JAMLINE_PUBLIC_URL to a public HTTPS one, as docs/page.md describes."
        )


async def require_answer(address: str, name: str) -> None:
    """Goes round by the public address, and expects to meet the server called `name` there."""
    with suppress(aiohttp.ClientError, TimeoutError):
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(8), trust_env=True) as client,
            client.get(URL(address) / "ping", allow_redirects=False) as response,
        ):
            if await response.content.read(100) == name.encode():
                return
    raise UserError(
        "The pages do not answer at their public address: ask the bot's host to check the tunnel"
        " and JAMLINE_PUBLIC_URL."
    )

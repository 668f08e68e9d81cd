"""How the witness's answers are packed for HTTP, by more members of a scenario's `server` table.

packing        the names in PACKINGS to apply to a body, in order
headers        more headers for the response
many_headers   a number of small headers
header_bytes   the length of one large header
"""

import gzip
import zlib
from collections.abc import Callable

from witness import Json


def brotli(body: bytes) -> bytes:
    """One stored block of at most 64 KiB, and the empty block that ends a stream."""
    return ((len(body) - 1) << 4 | 1 << 20).to_bytes(3, "little") + body + b"\x03"


def zstd(body: bytes) -> bytes:
    """A frame of one stored block."""
    return b"\x28\xb5\x2f\xfd\x00\x50" + (len(body) << 3 | 1).to_bytes(3, "little") + body


PACKINGS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": gzip.compress,
    "zlib": zlib.compress,
    "deflate": lambda body: zlib.compress(body)[2:-4],
    "br": brotli,
    "zstd": zstd,
    "cut": lambda body: body[:-8],
    "newline": lambda body: body + b"\n",
}


def pack(spec: Json, body: bytes) -> tuple[dict[str, str], bytes]:
    """The headers to add, and the body to send."""
    for name in spec.get("packing", []):
        body = PACKINGS[name](body)
    headers = {f"X-{n}": "a" for n in range(spec.get("many_headers", 0))}
    if "header_bytes" in spec:
        headers["X-Bulk"] = "a" * spec["header_bytes"]
    return {**headers, **spec.get("headers", {})}, body

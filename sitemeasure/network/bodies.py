"""Which answers are HTML, and unpacking compressed ones within a limit."""

import zlib

from sitemeasure.network.failures import BadResponse

GZIP_MAGIC = b"\x1f\x8b"
_GZIP_OR_ZLIB = 47


def too_large(limit: int) -> BadResponse:
    return BadResponse(f"body over the limit of {limit:,} bytes")


def decode_content(body: bytes, content_encoding: str, limit: int) -> bytes:
    for coding in reversed(content_encoding.lower().replace(" ", "").split(",")):
        if coding in {"gzip", "x-gzip", "deflate"}:
            body = inflate(body, limit)
        elif coding in {"br", "zstd", "compress"}:
            raise BadResponse(f"content encoding {coding}, which was not asked for")
    return body


def inflate(packed: bytes, limit: int, *, most_members: int = 1000) -> bytes:
    """Unlike the HTTP libraries, this refuses a stream that is cut off."""
    body = b""
    for _ in range(most_members if packed else 0):
        stream = zlib.decompressobj(_GZIP_OR_ZLIB)
        try:
            body += stream.decompress(packed, limit + 1 - len(body))
        except zlib.error:
            raise BadResponse("compressed body is damaged") from None
        if len(body) > limit:
            del body  # which the error's traceback would keep in memory
            raise too_large(limit)
        if not stream.eof:
            raise BadResponse("compressed body is cut off")
        packed = stream.unused_data
        if not packed.startswith(GZIP_MAGIC):
            return body
    if packed:
        raise BadResponse(f"compressed body has over {most_members:,} parts")
    return body

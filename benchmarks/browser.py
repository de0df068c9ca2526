"""A very light HTTP client, so that the crowd leaves the two cores to the server. Loopback only."""

import asyncio
import re
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

HEADER = re.compile(rb"^(content-length|location|connection): *(.*?)\r$", re.I | re.M)


@dataclass
class Response:
    status: int
    path: str
    body: bytes


class Browser:
    """One keep-alive connection that follows redirects."""

    def __init__(self, port):
        self.port, self.writer = port, None

    async def request(self, path, form=None, in_place=False):
        body = urlencode(form).encode() if form is not None else b""
        head = f"{'GET' if form is None else 'POST'} {path} HTTP/1.1\r\n"
        head += f"Host: 127.0.0.1:{self.port}\r\n" + ("X-In-Place: 1\r\n" if in_place else "")
        if form is not None:
            head += "Content-Type: application/x-www-form-urlencoded\r\n"
            head += f"Content-Length: {len(body)}\r\n"
        answer = await self._exchange(f"{head}\r\n".encode() + body)
        headers = {name.lower(): value for name, value in HEADER.findall(answer)}
        content = await self.reader.readexactly(int(headers.get(b"content-length", 0)))
        if headers.get(b"connection") == b"close" or b"content-length" not in headers:
            self.close()
        if b"location" in headers:
            return await self.request(urlsplit(headers[b"location"].decode()).path)
        return Response(int(answer[9:12]), path, content)

    async def _exchange(self, message):
        reused = self.writer is not None
        if not reused:
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        try:
            self.writer.write(message)
            return await self.reader.readuntil(b"\r\n\r\n")
        except ConnectionError, asyncio.IncompleteReadError:
            self.close()
            if not reused:
                raise
        # As a browser does when the server has closed an idle connection.
        return await self._exchange(message)

    def close(self):
        if self.writer:
            self.writer.close()
        self.writer = None

"""The lines of JSON that pass between labcheck and this process, kept apart from what the student prints."""

from __future__ import annotations

import io
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Channel:
    """Takes over standard input and output, and leaves the student's code an empty input."""

    def __init__(self) -> None:
        self.requests, self.replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1):
            os.dup2(nowhere, stream)
        # Descriptor 2 is left as it is, so that labcheck sees a native library's crash message.
        self.prints = Prints(self)
        self.text = io.TextIOWrapper(io.BufferedWriter(self.prints), "utf-8", "replace", line_buffering=True)
        sys.stdout = sys.stderr = self.text

    def send(self, message: dict[str, Any]) -> None:
        self.replies.write(json.dumps(message, check_circular=False, separators=(",", ":")).encode() + b"\n")
        self.replies.flush()

    def flush_prints(self) -> None:
        try:
            self.text.flush()
        except ValueError:  # The student's code has closed or detached it.
            pass


class Prints(io.RawIOBase):
    """Sends what is printed at once, so that it is seen even if the call then hangs."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.room = 0

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        if self.room > 0:
            shown = bytes(data[: self.room])
            self.room -= len(shown)
            self.channel.send({"id": "printed", "text": shown.decode(errors="replace")})
        return len(data)

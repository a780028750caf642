"""The two pages' requests, as the browser sends them. Drawing the answer is not in the time."""

import http.client
import json
import re
import subprocess
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import submissions
from timing import limit, medians, run, seconds, table

SIZE = 2000


class Page:
    def __init__(self, command: Sequence[object], env: Mapping[str, str] | None = None) -> None:
        words = [*map(str, command), "--no-browser"]
        self.server = subprocess.Popen(words, env=env, stdout=subprocess.PIPE, text=True)
        assert self.server.stdout
        self.address = urlsplit(self.server.stdout.readline().strip())
        self.connection = http.client.HTTPConnection(self.address.netloc)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.server.kill()
        self.server.wait()

    def ask(self, **request: object) -> Any:
        self.connection.request("POST", self.address.path + "ask", json.dumps(request))
        answer = json.load(self.connection.getresponse())
        if answer.get("error"):
            raise SystemExit(answer["error"])
        return answer


def marking(labcheck: Path, home: Path) -> None:
    for number in range(SIZE):
        submissions.write(home / f"class/s{number}", number)
    run([labcheck, "grade", "class", "--out", "out"], folder=home)
    with Page([labcheck, "mark", home / "out"]) as page:
        screen = page.ask(do="next")

        def forward() -> None:
            screen.update(page.ask(do="next", place=screen["place"]))

        def tick() -> None:
            version = re.findall(r'data-version="(\w+)"', screen["html"])[0]
            item = re.findall(r'id="item-(\w+)"', screen["html"])[0]
            place = screen["place"]
            screen.update(
                page.ask(do="edit", edit="tick", item=item, key=place["key"], version=version, place=place)
            )

        times = medians({"the next answer": forward, "saving a mark": tick}, 50)
        for name, taken in times.items():
            limit(f"marking {SIZE:,} students: {name}", taken * 1000, 50, "ms")
        times["publishing"] = seconds(partial(page.ask, do="publish"))
        table(f"The marking page, with {SIZE:,} students", times, ours="the next answer")


def answering(labcheck: Path, home: Path) -> None:
    times: dict[str, float] = {}
    for pack, part in [("g15", "G15.01.scale"), ("clustering", "CL.01.warm_up_inertia")]:
        run([labcheck, "init", pack, "--pack", pack, "--student", "s1042"], folder=home)
        with Page([labcheck, "open", home / pack]) as page:

            def verdict(page: Page, part: str, numbers: "count[int]") -> None:
                number = next(numbers)
                page.ask(do="save", slot=part, text=str(number + 1), seen=str(number or ""))
                page.ask(do="check", parts=[part])

            times |= medians({pack: partial(verdict, page, part, count())}, 50)
    table("The student's page: saving a typed answer, and its verdict", times, ours="g15")
    limit("a typed answer's verdict in the page", max(times.values()) * 1000, 20, "ms")


def both(labcheck: Path, scratch: Path) -> None:
    marking(labcheck, scratch / "pages")
    answering(labcheck, scratch / "pages")

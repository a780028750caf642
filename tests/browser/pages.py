"""Starts labcheck's pages in Chromium. LABCHECK is the program, and LABCHECK_SCREENSHOTS a folder to fill."""

import csv
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
HOSTILE = "<img src=x onerror=\"document.title='owned'\"><script>document.title='owned'</script>"
expect.set_options(timeout=30_000)


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        cls.browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.context = self.browser.new_context(viewport={"width": 1280, "height": 800})
        self.addCleanup(self.context.close)
        faults = []
        self.context.on("weberror", lambda error: faults.append(error.error))
        self.context.on(
            "request",
            lambda own: own.url.startswith(("http://127.0.0.1:", "blob:")) or faults.append(own.url),
        )
        self.addCleanup(lambda: self.assertEqual(faults, []))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def edit(self, name, old, new):
        self.assertIn(old, self.read(name))
        self.write(name, self.read(name).replace(old, new, 1))

    def table(self, name):
        return list(csv.DictReader(self.read(name).lstrip("\ufeff").splitlines(keepends=True)))

    def labcheck(self, line, status=0):
        done = subprocess.run(
            [os.environ["LABCHECK"], *line.split()],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def serve(self, line):
        """Starts a server, and opens its page."""
        # Python ignores the signal for a file that is too large, and so must the server, for `fill_disk`.
        command = [os.environ["LABCHECK"], *line.split(), "--no-browser"]
        self.server = subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, text=True, restore_signals=False
        )
        self.addCleanup(self.server.communicate)
        self.addCleanup(self.server.kill)
        self.address = self.server.stdout.readline().strip()
        return self.tab()

    def tab(self):
        page = self.context.new_page()
        page.goto(self.address)
        expect(page.locator("h1")).to_be_visible()
        return page

    def fill_disk(self, room):
        """From now on the server's files can have this many bytes; None lifts the limit."""
        resource.prlimit(
            self.server.pid, resource.RLIMIT_FSIZE, (room or resource.RLIM_INFINITY, resource.RLIM_INFINITY)
        )

    def audit(self, page, name):
        """Light, dark and narrow: axe-core finds nothing serious, and nothing sticks out."""
        page.evaluate(AXE.read_text())
        for scheme, width in [("dark", 1280), ("light", 360), ("light", 1280)]:
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
            found = page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })")["violations"]
            serious = [
                (own["id"], own["nodes"][0]["html"][:300])
                for own in found
                if own["impact"] in ("serious", "critical")
            ]
            if "LABCHECK_SCREENSHOTS" in os.environ:
                page.screenshot(
                    path=Path(os.environ["LABCHECK_SCREENSHOTS"], f"{name}-{scheme}-{width}.png"),
                    full_page=True,
                )
            self.assertEqual(serious, [], (name, scheme, width))
            self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), width, name)
        self.assertNotEqual(page.title(), "owned")


def idle(page):
    expect(page.locator("body[data-busy]")).to_have_count(0)


def keys(page, text):
    """Types with no pause, as a fast marker does."""
    for key in text:
        page.keyboard.press({"\t": "Tab", "\n": "Enter"}.get(key, key))
    idle(page)

"""`labcheck open`, end to end."""

import http.client
import os
import signal
import subprocess
import time
import tomllib
import zipfile
from urllib.parse import urlsplit

from pages import HOSTILE, ROOT, PageTest, expect, idle

ANSWERS = "hw/answers.toml"


def part(page, name):
    return page.locator(f'[id="part-{name}"]')


def field(page, name):
    return page.locator(f'[data-slot="{name}"] :is(input, textarea)')


class Answering(PageTest):
    def answer(self, page, name, text, key="Enter"):
        field(page, name).fill(text)
        field(page, name).press(key)
        idle(page)

    def test_a_pack_is_answered_checked_and_handed_in(self):
        self.labcheck("init hw")
        self.edit(ANSWERS, 'scale = ""', 'scale = "" # ask about this')
        page = self.serve("open hw")
        expect(page.locator("math").first).to_be_visible()
        field(page, "G15.01.mean").press_sequentially("2/2")
        expect(part(page, "G15.01.mean")).to_contain_text("read as 1")
        expect(part(page, "G15.01.mean").locator(".result")).to_be_empty()
        self.answer(page, "G15.01.scale", "1,414")
        self.answer(page, "G15.01.scale", "1.414")
        self.answer(page, "G15.01.transformed", "706.5")
        expect(part(page, "G15.01.scale")).to_contain_text("wrong: sample-sd")
        expect(part(page, "G15.01.transformed")).to_contain_text("carried")
        self.answer(page, "G15.01.explanation", f'{HOSTILE}\n"""$\\frac12$', "Control+Enter")
        expect(part(page, "G15.01.explanation")).to_contain_text("pending")
        self.answer(page, "G15.02.joined_rows", HOSTILE)
        self.answer(
            page, "G15.02.repair", (ROOT / "examples/attempt/repair.sql").read_text(), "Control+Enter"
        )
        expect(part(page, "G15.02.repair").locator("table").first).to_be_visible()
        self.answer(page, "G15.03.assignments", "0 1 1 1")
        part(page, "G15.04.better_equal_mix").get_by_label("A", exact=True).check()
        for name, text in {"points": "[2, 4, 9]", "initial": "3, 50", "centers": "[5, 50]"}.items():
            self.answer(page, f"G15.06.empty_cluster_test.{name}", text)
        expect(part(page, "G15.06.empty_cluster_test")).to_contain_text("correct")

        hints = page.locator(".exercise").first.locator("> .hints .note")
        for number in [1, 2]:
            page.locator('.hint[data-id="G15.01"]').click()
            expect(hints).to_have_count(number)

        expect(page.locator(".lab .missing").first).to_be_visible()
        self.write("hw/data.py", (ROOT / "exercises/g15/solution.py").read_text())
        expect(page.locator(".lab .correct")).to_have_count(page.locator(".lab").count())

        with page.expect_download() as download:
            page.get_by_role("button", name="Make the zip").click()
        expect(page.locator("#handed")).to_contain_text("G15.02.true_sum")
        expect(page.locator("#handed")).not_to_contain_text("G15.01.mean")
        self.audit(page, "open")
        with zipfile.ZipFile(download.value.path()) as handed:
            self.assertEqual(sorted(handed.namelist()), ["answers.toml", "data.py", "repair.sql"])
            self.assertEqual(handed.read("answers.toml").decode(), self.read(ANSWERS))
        self.assertIn("scale = 1.414 # ask about this\n", self.read(ANSWERS))
        saved = tomllib.loads(self.read(ANSWERS))
        self.assertEqual(saved["G15.04"]["better_equal_mix"], "A")
        self.assertEqual(saved["G15.01"]["explanation"].strip(), f'{HOSTILE}\n"""$\\frac12$')
        self.assertIn("sample-sd", self.labcheck("check hw", 1))

    def test_an_editor_is_followed_and_never_overwritten(self):
        self.labcheck("init hw --pack clustering")
        self.write(ANSWERS, "\ufeff" + self.read(ANSWERS).replace("\n", "\r\n"))
        page = self.serve("open hw")
        expect(page.locator("svg").first).to_be_visible()
        self.audit(page, "clustering")
        self.write(ANSWERS, '\ufeffpack = "g15"\r\n["G15.01"]\r\nmean = 3/4\r\n')
        page = self.serve("open hw")
        mean = field(page, "G15.01.mean")
        expect(mean).to_have_value("3/4")
        self.edit(ANSWERS, "3/4", "5")
        expect(mean).to_have_value("5")

        page.route("**/stamp", lambda route: route.fulfill(json={}))
        page.wait_for_timeout(500)
        self.edit(ANSWERS, "= 5", "= 6")
        self.answer(page, "G15.01.scale", "2")
        self.answer(page, "G15.01.mean", "7")
        expect(part(page, "G15.01.mean").locator(".conflict")).to_contain_text("6")
        self.assertEqual(self.read(ANSWERS), '\ufeffpack = "g15"\r\n["G15.01"]\r\nmean = 6\r\nscale = 2\r\n')
        page.get_by_role("button", name="Keep what I typed here").click()
        idle(page)
        self.assertIn("mean = 7\r\n", self.read(ANSWERS))
        page.unroute("**/stamp")

        open_in_editor = self.read(ANSWERS)
        self.answer(page, "G15.01.explanation", "An essay \ufffd\x0c", "Control+Enter")
        self.write(ANSWERS, open_in_editor)
        page.get_by_role("button", name="Put it back").click()
        idle(page)
        self.answer(page, "G15.01.scale", "3")
        self.assertIn('scale = 3\r\nexplanation = "An essay \ufffd"', self.read(ANSWERS))
        (self.folder / ANSWERS).unlink()
        expect(page.locator("#notes")).to_contain_text("answers.toml has gone")

        for damaged, cause in [(b"mean = 1\nmean = 2\n", "twice"), (b"mean = 1 # caf\xe9\n", "UTF-8")]:
            self.write(ANSWERS, b'pack = "g15"\n["G15.01"]\n' + damaged)
            page = self.tab()
            self.answer(page, "G15.01.mean", "8")
            expect(part(page, "G15.01.mean").locator("p.alert")).to_contain_text(cause)
            self.assertTrue((self.folder / ANSWERS).read_bytes().endswith(damaged))
            page.close()

    def test_a_full_disk_and_a_lost_server_keep_what_was_typed(self):
        self.labcheck("init hw")
        page, blank = self.serve("open hw"), self.read(ANSWERS)
        self.fill_disk(100)
        self.answer(page, "G15.01.mean", "1")
        expect(part(page, "G15.01.mean")).to_contain_text("Not saved")
        self.assertEqual(self.read(ANSWERS), blank)
        self.fill_disk(None)
        field(page, "G15.01.mean").press("Enter")
        expect(part(page, "G15.01.mean")).to_contain_text("correct")
        self.server.send_signal(signal.SIGKILL)
        expect(page.locator("#lost")).to_be_visible(timeout=3000)
        self.answer(page, "G15.01.scale", "3")
        expect(field(page, "G15.01.scale")).to_have_value("3")
        self.assertIn("mean = 1\n", self.read(ANSWERS))

    def test_a_hidden_part_gets_no_verdict(self):
        spec = 'format = 1\nid = "E"\ntitle = "T"\nprompt = "P"\npart = [{ id = "x", ask = "X?", answer = "6 * 7" }]\n'
        self.write("course/exercises/hw/e.toml", spec)
        self.write(
            "course/rubrics/hw.toml",
            'format = 1\ntitle = "H"\n[exercise.E]\nx = { points = 1, hidden = true }\n',
        )
        self.labcheck("release --course course --out copy")
        self.labcheck("init hw --course copy")
        page = self.serve("open hw")
        self.answer(page, "E.x", "42")
        expect(part(page, "E.x").locator(".verdict")).to_have_text("withheld")

    def test_only_the_page_itself_is_answered(self):
        self.labcheck("init hw")
        self.serve("open hw")
        address = urlsplit(self.address)

        def status(path, method="POST", **headers):
            connection = http.client.HTTPConnection(address.netloc)
            self.addCleanup(connection.close)
            connection.request(
                method, path, '{"do": "read"}', {name.replace("_", "-"): own for name, own in headers.items()}
            )
            return connection.getresponse().status

        ask = address.path + "ask"
        self.assertEqual(address.hostname, "127.0.0.1")
        self.assertEqual(status(ask, Origin=f"http://{address.netloc}"), 200)
        refused = [
            status("/", "GET"),
            status("/ask"),
            status(f"/{'0' * 32}/ask"),
            status(ask, Host=f"example.test:{address.port}"),
            status(ask, Origin="http://example.test"),
            status(ask, Origin="null"),
            status(ask, Origin="http://127.0.0.1:1"),
            status(address.path + "page.js", "GET", Sec_Fetch_Site="cross-site"),
        ]
        self.assertEqual(set(refused), {403})

    def test_the_browser_is_started_with_an_address_that_works_once(self):
        self.labcheck("init hw")
        self.write("bin/xdg-open", '#!/bin/sh\necho "$1" > told.part\nmv told.part told\n')
        (self.folder / "bin/xdg-open").chmod(0o755)
        environment = {**os.environ, "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}
        server = subprocess.Popen(
            [os.environ["LABCHECK"], "open", "hw"], cwd=self.folder, env=environment, stdout=subprocess.PIPE
        )
        self.addCleanup(server.communicate)
        self.addCleanup(server.kill)
        address = server.stdout.readline().decode().strip()
        for _ in range(200):
            time.sleep(0 if (self.folder / "told").exists() else 0.05)
        self.address = self.read("told").strip()
        self.assertNotEqual(self.address, address)
        page = self.tab()
        self.assertTrue(page.url.startswith(address))
        self.assertEqual(page.goto(self.address).status, 403)

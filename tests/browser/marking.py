"""`labcheck mark`, end to end, on a small model-written class."""

import base64
import csv
import json
import shutil
import signal

from pages import HOSTILE, PageTest, expect, idle, keys

SPEC = """format = 1
id = "E"
title = "Spread"
prompt = "The values are ${{ values }}$."
solution = "Their mean is {{ mean }}."
given = { values = [0, 2] }
part = [
    { id = "mean", ask = "The mean.", answer = "sum(values) / 2" },
    { id = "why", kind = "written", ask = "Why not fit on every row?" },
]
"""
RUBRIC = """format = 1
title = "Homework"
[exercise.E]
mean = { points = 2 }
why = { points = 4, criteria = ["names the leak", "gives a remedy"] }
"""
LEAK = "The held-out rows would leak into the fit, so the test would look better than it is."
CLASS = {
    "ann": ("1", LEAK),
    "bob": ("7", LEAK),
    "cy": ("7", LEAK.replace("better", "far better")),
    "dee": ("about one or so", HOSTILE),
}


class Marking(PageTest):
    def setUp(self):
        super().setUp()
        self.write("course/exercises/hw/e.toml", SPEC)
        self.write("course/rubrics/hw.toml", RUBRIC)
        for student, answers in CLASS.items():
            self.hand_in(f"{student}/answers.toml", *answers)
        self.grade()

    def hand_in(self, path, mean, why):
        self.write(f"class/{path}", f"[E]\nmean = '{mean}'\nwhy = '''{why}'''\n")

    def grade(self, status=0):
        return self.labcheck("grade class --out results --course course", status)

    def scores(self):
        return {
            row["student"]: row["score"] if row["status"] == "final" else row["status"]
            for row in self.table("results/gradebook.csv")
        }

    def go_to(self, page, text):
        """Opens the answer to `why` that has this text."""
        keys(page, "q")
        page.get_by_role("button", name="E.why").click()
        keys(page, "kkk")
        for _ in CLASS:
            if text in page.locator("#answer").inner_text():
                return
            keys(page, "j")
        self.fail(text)

    def mark_in_sheet(self, student, score):
        rows = self.table("results/marks.csv")
        next(row for row in rows if (row["student"], row["part"]) == (student, "why"))["score"] = score
        with open(self.folder / "results/marks.csv", "w", newline="") as file:
            sheet = csv.DictWriter(file, rows[0])
            sheet.writeheader()
            sheet.writerows(rows)

    def test_a_class_is_marked_and_published_by_keys_alone(self):
        page = self.serve("mark results")
        self.audit(page, "questions")
        keys(page, "n")
        expect(page.locator("#answer")).to_have_text("about one or so")
        keys(page, "s1,5\ncGive one number.\nn")
        expect(page.locator("#answer")).to_have_text(HOSTILE)
        self.audit(page, "hostile")
        keys(page, "0n")
        expect(page.locator("#answer")).to_contain_text("would leak")
        expect(page.locator("#working")).to_contain_text("Their mean is 1.")
        expect(page.locator("#alike ins")).to_contain_text("far")
        expect(page.locator("main")).to_contain_text("2 students gave this answer")
        expect(page.locator("main")).not_to_contain_text("bob")
        keys(page, "i")
        expect(page.locator("main")).to_contain_text("bob")
        keys(page, "i1aWell put\t1\n3")
        expect(page.locator("#mark")).to_have_text("3 of 4")
        self.audit(page, "answer")
        keys(page, "g")
        expect(page.locator("#progress")).to_contain_text("5 of 5 marked")

        keys(page, "e")
        page.locator("#change form").nth(2).get_by_label("Points").fill("0.5")
        page.keyboard.press("Enter")
        expect(page.locator("#mark")).to_have_text("2.5 of 4")
        keys(page, "u")
        expect(page.locator("#mark")).to_have_text("3 of 4")

        keys(page, "w")
        page.get_by_label("Score out of 2").fill("1")
        page.get_by_label("Comment for the students").fill("Seven was in the lecture.")
        self.audit(page, "shared")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Take back")).to_be_visible()

        # The submissions are gone, so nothing can be run again.
        shutil.rmtree(self.folder / "class")
        keys(page, "ny")
        expect(page.locator("main")).to_contain_text("4 final")
        self.audit(page, "published")
        self.assertEqual(self.scores(), {"ann": "5", "bob": "4", "cy": "4", "dee": "1.5"})
        report = self.read("results/students/cy/report.html")
        for shown in ["names the leak", "Well put", "Seven was in the lecture."]:
            self.assertIn(shown, report)
        self.assertNotIn("gives a remedy", report)
        self.assertEqual(
            sorted(row["score"] for row in self.table("results/marks.csv")), ["0", "1.5", "3", "3", "3"]
        )

    def test_a_held_submission_is_settled_and_a_part_overridden(self):
        self.hand_in("eve/a/answers.toml", "5", "")
        self.hand_in("eve/b/answers.toml", "1", "")
        self.write("class/fay/answers.toml", "[E]\nmean = 1\n")
        self.write("class/fay/why.txt", HOSTILE)
        self.grade()
        self.assertEqual([self.scores()[own] for own in ["eve", "fay"]], ["held", "held"])
        page = self.serve("mark results")
        keys(page, "il")
        self.audit(page, "class")
        page.get_by_role("button", name="eve").first.click()
        page.get_by_role("button", name="b/answers.toml").click()
        expect(page.locator("pre")).to_contain_text("mean = '1'")
        self.audit(page, "held")
        page.get_by_role("button", name="Grade as answers.toml").last.click()
        expect(page.locator("#total")).to_have_text("2 of 6")

        keys(page, "l")
        page.get_by_role("button", name="fay").first.click()
        page.get_by_role("button", name="why.txt").click()
        expect(page.locator("pre")).to_have_text(HOSTILE)
        keys(page, "a")
        page.get_by_text("Override E.why").click()
        form = page.locator("details[open]")
        form.get_by_label("Score").fill("5")
        form.get_by_label("Reason").fill("It was in why.txt.")
        page.keyboard.press("Enter")
        expect(page.locator("#error")).to_contain_text("not a number from 0 to 4")
        expect(form.get_by_label("Reason")).to_have_value("It was in why.txt.")
        form.get_by_label("Score").fill("3")
        page.keyboard.press("Enter")
        expect(page.locator("#total")).to_have_text("5 of 6")
        keys(page, "py")
        self.grade()
        self.assertEqual([self.scores()[own] for own in ["eve", "fay"]], ["2", "5"])

    def test_two_tabs_a_sheet_and_a_run_lose_no_mark(self):
        first = self.serve("mark results")
        second = self.tab()
        for page in [first, second]:
            self.go_to(page, "far better")
        keys(first, "1")
        expect(second.locator("#mark")).to_have_text("2 of 4")
        keys(second, "cMine")
        keys(first, "cTheirs\n")
        keys(second, "\n")
        expect(second.locator("#error")).to_contain_text("changed elsewhere")
        expect(second.get_by_label("Comment for the student")).to_have_value("Mine")
        expect(second.locator("#marks")).to_contain_text("Saved now: Theirs")
        second.close()

        self.mark_in_sheet("dee", "1")
        self.mark_in_sheet("cy", "3")
        expect(first.locator("#marks")).to_contain_text("two marks")
        self.audit(first, "conflict")
        self.assertIn("cy", self.grade(2))
        first.locator("#marks").get_by_role("button", name="Theirs").click()
        idle(first)
        self.hand_in("gus/answers.toml", "1", "No idea.")
        self.grade()
        expect(first.locator("#progress")).to_contain_text("2 of 6 marked")
        marks = {
            row["student"]: (row["score"], row["comment"])
            for row in self.table("results/marks.csv")
            if row["part"] == "why"
        }
        self.assertEqual((marks["cy"], marks["dee"]), (("2", "Theirs"), ("1", "")))

    def test_a_full_disk_and_a_kill_lose_no_mark(self):
        page = self.serve("mark results")
        self.go_to(page, "far better")
        keys(page, "1")
        self.fill_disk((self.folder / "results/.labcheck/journal.log").stat().st_size + 20)
        keys(page, "2")
        expect(page.locator("#error")).to_contain_text("Nothing was saved")
        expect(page.locator("#mark")).to_have_text("2 of 4")
        self.fill_disk(None)
        keys(page, "2")
        expect(page.locator("#mark")).to_have_text("4 of 4")
        keys(page, "cNot yet saved")
        self.server.send_signal(signal.SIGKILL)
        expect(page.locator("#lost")).to_be_visible(timeout=3000)
        keys(page, "\n")
        expect(page.get_by_label("Comment for the student")).to_have_value("Not yet saved")
        self.audit(page, "lost")
        self.grade()
        self.assertEqual(self.scores()["cy"], "4")

    def test_two_markers_merge_their_copies(self):
        shutil.copytree(self.folder / "results", self.folder / "theirs")
        theirs = self.serve("mark theirs")
        keys(theirs, "nfn0n2g")
        ours = self.serve("mark results")
        self.go_to(ours, "<img")
        keys(ours, "f")
        self.assertIn("4 marks and 0 decisions; 1 conflict", self.labcheck("mark results --merge theirs"))
        expect(ours.locator("#marks")).to_contain_text("two marks")
        keys(ours, "1py")
        self.assertEqual(self.scores(), {"ann": "4", "bob": "2", "cy": "2", "dee": "6"})
        self.assertIn("0 marks and 0 decisions; 0 conflicts", self.labcheck("mark results --merge theirs"))

    def test_an_undone_merge_takes_nothing_from_the_other_marker(self):
        shutil.copytree(self.folder / "results", self.folder / "theirs")
        keys(self.serve("mark theirs"), "nfn0")
        self.assertIn("2 marks", self.labcheck("mark results --merge theirs"))
        keys(self.serve("mark results"), "u")
        self.assertIn("0 marks", self.labcheck("mark theirs --merge results"))
        self.assertIn("2 marks", self.labcheck("mark results --merge theirs"))

    def test_overrides_and_late_work_leave_the_other_marks_right(self):
        self.write("results/overrides.csv", "student,exercise,part,score,reason\nann,E,why,1,late\n")
        page = self.serve("mark results")
        self.go_to(page, "look better")
        page.locator("#alike input").uncheck()
        keys(page, "fg")
        expect(page.locator("#alike input")).not_to_be_checked()
        self.hand_in("gus/answers.toml", "1", LEAK)
        self.grade()
        self.mark_in_sheet("bob", "3")
        keys(page, "u")
        expect(page.locator("#said")).to_contain_text("but for 1 mark changed since")
        self.go_to(page, "look better")
        keys(page, "jt" if "3 of 4" in page.locator("#mark").inner_text() else "t")
        keys(page, "py")
        self.assertEqual(self.scores(), {"ann": "3", "bob": "3", "cy": "pending", "dee": "pending", "gus": "5"})

    def test_a_notebooks_cell_comes_with_its_picture(self):
        self.labcheck("new rides --kind notebook --pack lab")
        master = next((self.folder / "rides/exercises").glob("*/*_master.ipynb"))
        notebook = json.loads(master.read_text())
        cell = next(own for own in notebook["cells"] if "why" in own["metadata"].get("tags", []))
        plot = "import matplotlib.pyplot as plt\nrides.minutes.plot.hist()\nplt.show()"
        cell.update(cell_type="code", source=plot, outputs=[], execution_count=None)
        self.write(
            f"notebooks/ann/lab_{master.name.removesuffix('_master.ipynb')}.ipynb", json.dumps(notebook)
        )
        self.labcheck("grade notebooks --out plots --course rides")
        page = self.serve("mark plots")
        keys(page, "n")
        expect(page.locator("#answer")).to_contain_text("plot.hist()")
        picture = page.locator("main img").get_attribute("src")
        self.assertEqual(base64.b64decode(picture.split(",")[1])[1:4], b"PNG")
        self.audit(page, "notebook")

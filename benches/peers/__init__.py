"""Each peer's own way of running `work.grade()`."""

from pathlib import Path

PACKAGES = ["gradescope-utils", "pytest", "check50", "okpy", "numpy"]
# The others' requirements would hold Otter at an old version.
OTTER_PACKAGES = ["otter-grader", "ipykernel", "numpy"]
FASTEST = "unittest with gradescope-utils"

FILES = {
    "gradescope.py": """
import unittest, work
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

class Work(unittest.TestCase):
    @weight(1)
    def test_work(self):
        self.assertTrue(work.grade())

result = JSONTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Work))
raise SystemExit(not result.wasSuccessful())
""",
    "test_work.py": """
import work

def test_work():
    assert work.grade()
""",
    "checks/.cs50.yml": "check50: true",
    "checks/__init__.py": """
import check50, work

@check50.check()
def graded():
    "the work is right"
    if not work.grade():
        raise check50.Failure("wrong")
""",
    "ok_work.py": """
test = {"name": "work", "points": 1, "suites": [
    {"type": "doctest", "cases": [{"code": ">>> import work\\n>>> work.grade()\\nTrue"}]}]}
""",
}
OK_CONFIG = '{"name": "work", "src": [], "tests": {"ok_work.py": "ok_test"}, "protocols": ["grading"]}'


def install(harness: Path) -> None:
    for name, text in FILES.items():
        (harness / name).parent.mkdir(exist_ok=True)
        (harness / name).write_text(text.lstrip())


def prepare(submission: Path) -> None:
    """okpy and Otter look for their files in the submission."""
    (submission / "work.ok").write_text(OK_CONFIG)
    (submission / "ok_work.py").write_text(FILES["ok_work.py"].lstrip())
    (submission / "tests").mkdir()
    (submission / "tests/work.py").write_text("OK_FORMAT = True\n" + FILES["ok_work.py"])
    (submission / "script.py").write_text("pass\n")


def commands(python: Path, otter_python: Path, harness: Path) -> dict[str, list[str]]:
    """By peer, the command to run in a submission."""
    bin = python.parent
    return {
        FASTEST: [str(python), str(harness / "gradescope.py")],
        "pytest": [str(bin / "pytest"), "-q", "-p", "no:cacheprovider", str(harness / "test_work.py")],
        "check50": [str(bin / "check50"), "--dev", "-o", "json", "--", str(harness / "checks")],
        "okpy": [str(bin / "ok"), "--local"],
        "Otter": [str(otter_python.parent / "otter"), "check", "script.py"],
    }

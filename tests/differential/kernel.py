"""Runs `labcheck.check` in a real Jupyter kernel."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

LABCHECK = Path(sys.argv[1])
os.environ["PATH"] = f"{LABCHECK.parent}{os.pathsep}{os.environ['PATH']}"
os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parents[2] / "python")
STEPS = [
    ("import labcheck, pandas as pd\nrides = pd.read_csv('hw1_1_rides.csv')", []),
    ("labcheck.check('spread')", ["missing", "not written yet"]),
    ("spread = rides.minutes.std()\nlabcheck.check('spread')", ["sample-sd", "as they are now"]),
    (
        "longest_z = (rides.minutes.max() - rides.minutes.mean()) / spread\nlabcheck.check('longest_z')",
        ["carried"],
    ),
    (
        "by_station = rides.groupby('station').minutes.max()\nlabcheck.check('by_station')",
        ['<td class="wrong">'],
    ),
    (
        "by_station = rides.groupby('station').minutes.mean()\nlabcheck.check('hw1.1.by_station').score",
        ["3.0"],
    ),
    ("labcheck.check()", ["as it was saved"]),
    ("labcheck.check('why')", ["as it was saved", "is not in that copy"]),
    ("labcheck.check('.', only='spread').score", ["0.0"]),
    (
        "try:\n    labcheck.check('nothing')\nexcept labcheck.LabcheckError as error:\n    said = str(error)\nsaid",
        ["no exercise or part", "spread, longest_z"],
    ),
]

with tempfile.TemporaryDirectory() as folder:
    for command in ("new course --kind notebook", "init hw --course course --student ann"):
        subprocess.run([LABCHECK, *command.split()], cwd=folder, check=True, capture_output=True)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code, _ in STEPS])
    NotebookClient(notebook, resources={"metadata": {"path": f"{folder}/hw"}}).execute()
for cell, (code, phrases) in zip(notebook.cells, STEPS):
    shown = "".join(text for output in cell.outputs for text in output.get("data", {}).values())
    assert all(phrase in shown for phrase in phrases), (code, shown[:1500])
    if "check('spread')" in code or "check('why')" in code:
        assert not any(phrase in shown for phrase in ("<h1>", "Files graded")), code

"""Every Python block, command and sweep file of the manual runs, and so does every example."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from bidlab.cli import main
from bidlab.runs.sweep_file import read_plan

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|sh|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(path):
    return str(path.relative_to(ROOT))


def run_command(line):
    """Run a command as it is written, but on one seed."""
    words = shlex.split(re.sub(r"--seeds (\d+)\S*", r"--seeds \1", line), comments=True)
    assert main(words[1:] + ["--seeds", "1"] * (words[1] == "sweep")) == 0, line


@pytest.mark.parametrize(
    "page", [each for each in PAGES if BLOCK.search(each.read_text())], ids=name
)
def test_the_blocks_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    text, namespace = page.read_text(), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if language == "python":
            lines_above = "\n" * text.count("\n", 0, block.start(2))
            exec(compile(lines_above + code, page, "exec"), namespace)
        elif language == "toml":
            Path("sweep.toml").write_text(code)
            assert len(read_plan("sweep.toml"))
        else:
            for line in re.findall("^bidlab .*", code, re.MULTILINE):
                run_command(line)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)", page.read_text()):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings], anchor


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=name)
def test_an_example_runs_and_prints_its_result(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out.strip()

"""The viewer's tests, in real Chromium. `./dev browse` runs them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from reader import Viewer

PROGRAM = Path(__file__).parents[2] / "bazel-bin/tools/cli/inlay"


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if path is None:
        pytest.fail("install Chromium: apt-get install chromium-headless-shell")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def inlay(tmp_path):
    """Runs the program in the test's folder, and returns its report. A dict is a model."""

    def inlay(*arguments):
        def word(argument):
            if not isinstance(argument, dict):
                return argument
            (tmp_path / "model.json").write_text(json.dumps(argument))
            return "model.json"

        command = [PROGRAM, *map(word, arguments), "--json"]
        return json.loads(subprocess.check_output(command, cwd=tmp_path))

    return inlay


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a file. The test fails if that logs anything, throws, or asks for anything else."""
    context = browser.new_context(viewport={"width": 1440, "height": 860}, offline=True)
    problems = []

    def visit(name):
        address = (tmp_path / name).as_uri()
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("request", lambda request: request.url == address or problems.append(request.url))
        page.goto(address)
        return page

    yield visit
    context.close()
    assert problems == []


@pytest.fixture
def view(inlay, visit):
    """Opens the page of a model's plan."""

    def view(model, *options, command="plan", bands="never"):
        inlay(command, model, "--html=plan.html", f"--bands={bands}", *options)
        return Viewer(visit("plan.html"))

    return view

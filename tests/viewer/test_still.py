"""The picture that --svg draws."""

from xml.etree import ElementTree

import pytest
from networks import HOSTILE, chain

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def still(inlay, tmp_path):
    """A plan, and the elements of its picture."""

    def still(model, *options):
        plan = inlay("plan", model, "--svg=plan.svg", *options)
        return plan, ElementTree.parse(tmp_path / "plan.svg").getroot()

    return still


def texts(root, tag):
    return [element.text for element in root.iter(SVG + tag)]


def test_blocks_lie_at_their_steps_and_offsets(still):
    plan, root = still(chain("first", "second", "third", "last"), "--bands=never")
    blocks = {
        title.text.split(",")[0]: rect
        for rect in root.iter(SVG + "rect")
        for title in rect.iter(SVG + "title")
    }
    assert len(blocks) == len(plan["buffers"])
    for a in plan["buffers"]:
        assert blocks[a["name"]].get("class") == a["kind"]
        for b in plan["buffers"]:
            one, other = (
                {key: float(blocks[buffer["name"]].get(key)) for key in ("x", "y", "width")}
                for buffer in (a, b)
            )
            assert (one["x"] + one["width"] < other["x"]) == (a["last"] < b["first"])
            assert (one["y"] < other["y"]) == (a["offset"] + a["bytes"] > b["offset"] + b["bytes"])


def test_a_sweep_has_a_bracket_and_rolling_buffers(still):
    plan, root = still(chain("first", "second", "last"), "--bands=always", "--band-rows=4")
    assert f"bands of 4 rows: {plan['sweeps'][0]['reason']}" in texts(root, "title")
    assert root.findall(f"{SVG}rect[@class='rolling'][{SVG}title]")


def test_a_name_shows_as_text(still, visit):
    _, root = still(chain(HOSTILE, "]]>&\x07\uffff", "é" * 200, "last"), "--bands=never")
    shown = texts(root, "text")
    assert HOSTILE in shown
    assert r"]]>&\x07\xef\xbf\xbf" in shown
    assert any(text.startswith("éé") and text.endswith("é…") for text in shown)
    assert visit("plan.svg").locator("img, script, parsererror").count() == 0

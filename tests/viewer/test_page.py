"""What the page shows, and how it answers a reader."""

import re
from pathlib import Path

import pytest
from networks import HOSTILE, chain, conv, half_on_device, model, node
from playwright.sync_api import expect
from reader import Viewer

CHAIN = chain("first", "second", "third", "fourth", "last")


def expect_label(canvas, text):
    expect(canvas).to_have_attribute("aria-label", re.compile(text))


def test_the_page_carries_the_plan_that_json_prints(inlay, visit):
    report = inlay("plan", CHAIN, "--html=plan.html")
    viewer = Viewer(visit("plan.html"))
    assert viewer.plan == {key: report[key] for key in report.keys() - {"inputs", "outputs"}}
    (arena,) = viewer.data["arenas"]
    assert arena["bytes"] == report["memory"]["arena_bytes"]
    assert arena["lower_bound"] == report["memory"]["lower_bound_bytes"]
    expect(viewer.page.locator("h1")).to_have_text("model.json")
    total = report["memory"]["total_bytes"] / 1024
    expect(viewer.page.locator("#figures dd").first).to_have_text(f"{total:.2f} KiB")


def test_a_block_shows_its_buffer_and_lights_its_steps(view):
    viewer = view(CHAIN)
    reader = viewer.find(viewer.network, 0.5, "step 2")
    bystander = viewer.find(viewer.network, 0.5, "step 4")
    viewer.click(viewer.memory, viewer.column(1), "steps 1\N{EN DASH}2")

    expect(viewer.title).to_have_text("second")
    expect(viewer.inspector).to_contain_text("f32 1x4x32x32")
    expect(viewer.inspector).to_contain_text("16.00 KiB")
    expect(viewer.links("Used by")).to_have_text(["second", "third"])
    expect(viewer.links("Shares its bytes with")).to_contain_text(["fourth"])
    expect_label(viewer.network, "2 steps highlighted")
    margin = viewer.point(viewer.network, 0.02, 0)[0]
    assert viewer.colour(viewer.network, (margin, reader[1]))[3] > 0
    assert viewer.colour(viewer.network, (margin, bystander[1]))[3] == 0


def test_a_node_shows_its_methods_and_lights_its_buffers(view):
    viewer = view(CHAIN)
    used = viewer.find(viewer.memory, viewer.column(4), "steps 3\N{EN DASH}4")
    unused = viewer.find(viewer.memory, viewer.column(0), "steps 0\N{EN DASH}1")
    viewer.click(viewer.network, 0.5, "step 3")

    step = viewer.plan["steps"][3]
    expect(viewer.title).to_have_text("fourth")
    expect(viewer.section("Method").locator("p")).to_have_text(step["method"] + step["reason"])
    rejected = [entry["method"] + entry["reason"] for entry in step["rejected"]]
    assert rejected
    expect(viewer.section("Rejected").locator("p")).to_have_text(rejected)
    assert viewer.colour(viewer.memory, used)[3] == 255
    assert 0 < viewer.colour(viewer.memory, unused)[3] < 255


def test_links_and_keys_move_the_selection(view):
    viewer = view(CHAIN)
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        viewer.page.keyboard.press(key)
    expect(viewer.title).to_have_text("second")
    viewer.links("Reads").click()
    expect(viewer.title).to_have_text("first")
    expect(viewer.links("Read by")).to_have_text(["second"])
    viewer.page.keyboard.press("Escape")
    expect(viewer.title).to_have_text("The host arena")
    expect_label(viewer.memory, " 0 buffers highlighted")


def test_search_lights_its_matches_and_enter_selects(view):
    viewer = view(CHAIN)
    viewer.search("THIRD conv")
    expect(viewer.page.locator("#results span.name")).to_have_text(["third"])
    expect_label(viewer.network, "1 step highlighted")
    viewer.page.keyboard.press("Enter")
    expect(viewer.title).to_have_text("third")
    viewer.page.locator("#search").fill("nothing of the kind")
    expect(viewer.page.locator("#results")).to_have_text("0 results")


def test_the_chart_zooms_pans_and_fits(view):
    viewer = view(chain(*(f"layer{i}" for i in range(39))))  # And a copy to the output.
    mouse = viewer.page.mouse
    expect_label(viewer.memory, "steps 0.39,")
    viewer.page.locator("#memory").get_by_label("Zoom in").click()
    expect_label(viewer.memory, "steps 10.29,")

    mouse.move(*viewer.point(viewer.memory, 0.95, 0.5))
    mouse.down()
    mouse.move(*viewer.point(viewer.memory, 0.15, 0.5), steps=4)
    mouse.up()
    expect_label(viewer.memory, "steps 20.39, with 0 buffers")

    mouse.wheel(0, -2000)
    expect_label(viewer.memory, "steps 2\\d.2\\d,")
    viewer.page.locator("#memory").get_by_text("Fit").click()
    expect_label(viewer.memory, "steps 0.39,")


def test_a_sweep_shows_its_reason_and_its_rolling_buffers(view):
    viewer = view(CHAIN, "--band-rows=4", bands="always")
    (sweep,) = viewer.plan["sweeps"]
    viewer.click(viewer.memory, viewer.column(1), "bands of 4 rows")
    expect(viewer.section("Reason")).to_contain_text(sweep["reason"])
    expect_label(viewer.network, f"{sweep['last'] - sweep['first'] + 1} steps highlighted")
    viewer.links("Rolling buffers").first.click()
    expect(viewer.inspector.locator(".kicker")).to_have_text("Rolling buffer")


def test_each_memory_group_has_a_view(view, inlay, monkeypatch):
    if not inlay("devices")["opencl"]:
        monkeypatch.setenv("LD_LIBRARY_PATH", str(Path(__file__).parents[2] / ".env/opencl/lib"))
    viewer = view(half_on_device(), "--backend=opencl")
    for group in ("host", "device"):
        viewer.page.locator("#groups").get_by_text(group).click()
        expect(viewer.title).to_have_text(f"The {group} arena")

    # A selection brings its arena forward.
    viewer.page.locator("#groups").get_by_text("host").click()
    viewer.search("late conv")
    viewer.page.keyboard.press("Enter")
    expect(viewer.page.locator("#groups [aria-pressed=true]")).to_contain_text("device")


def test_bench_adds_times(view):
    viewer = view(CHAIN, "--runs=3", command="bench")
    times = viewer.data["step_ms"]
    assert len(times) == len(viewer.plan["steps"])
    assert min(times) > 0
    slowest = viewer.plan["steps"][times.index(max(times))]
    viewer.links("Slowest steps").first.click()
    expect(viewer.title).to_have_text(slowest["name"])
    expect(viewer.inspector).to_contain_text(f"{max(times) / sum(times):.1%} of the run")


def test_the_theme_follows_the_system_and_its_button(view):
    viewer = view(CHAIN)
    block = viewer.find(viewer.memory, viewer.column(1), "activation")
    block = (block[0], block[1] + 40)  # Below its label.

    def brightness():
        return sum(viewer.colour(viewer.memory, block)[:3]) / 3

    assert brightness() > 170
    viewer.page.emulate_media(color_scheme="dark")
    viewer.settle()
    assert brightness() < 85
    viewer.page.locator("#theme").click()
    assert brightness() > 170


@pytest.mark.parametrize("name", [HOSTILE, "<!--<script>", "{data} ]]> &amp; \"'\\ \u2028é"])
def test_a_name_shows_as_text(view, name):
    viewer = view(chain("first", name, "last"))
    viewer.click(viewer.memory, viewer.column(1), "steps 1\N{EN DASH}2")
    assert viewer.title.text_content() == name
    assert viewer.page.locator("#tooltip b").text_content() == name
    viewer.search(name.split()[0])
    assert viewer.page.locator("#results span.name").first.text_content() == name
    expect(viewer.page.locator("img")).to_have_count(0)
    expect(viewer.page.locator("script")).to_have_count(2)


def test_a_plan_may_have_no_arena(view):
    viewer = view(
        model([node("binary", "double", "image", "image", kind="add")]), "--backend=reference"
    )
    expect(viewer.title).to_have_text("No arena")
    viewer.click(viewer.network, 0.5, "input")
    expect(viewer.links("Read by")).to_have_text(["double"])


def test_a_plan_may_have_no_steps(view):
    empty = chain("unused")
    empty["graph"] |= {"nodes": [], "outputs": [{"name": "image", "value": "image"}]}
    viewer = view(empty)
    viewer.page.keyboard.press("ArrowRight")
    expect(viewer.page.locator("#figures")).to_contain_text("Arena0 B")


def test_demo_writes_the_page(inlay, visit):
    report = inlay("demo")
    viewer = Viewer(visit(report["page"]))
    assert viewer.plan == report["plan"]
    for step in report["plan"]["steps"]:
        viewer.page.keyboard.press("ArrowRight")
        expect(viewer.title).to_have_text(step["name"])


def test_a_concatenation_is_one_tensor(view):
    parts = [conv("left", "image"), conv("right", "left")]
    joined = [node("concat", "both", "left", "right"), node("softmax", "last", "both", axis=1)]
    viewer = view(model(parts + joined))
    viewer.search("last")
    viewer.page.keyboard.press("Enter")
    viewer.links("Reads").click()
    expect(viewer.title).to_have_text("both")
    expect(viewer.links("Written by")).to_have_count(2)

"""The page stays smooth on a plan of 5,000 steps. `./dev browse -s -k speed` prints the figures."""

import statistics

from networks import tangle

STEPS = 5000
FRAMES = 20

# A frame lasts 16.7 ms. The limit is on the page's own thread's processor time, so a busy machine
# does not fail it, and leaves room for a slow one that draws without a GPU.
MOST_MS = 50


def test_frames_are_quick(view):
    viewer = view(tangle(STEPS))
    assert len(viewer.plan["steps"]) >= STEPS
    assert len(viewer.plan["buffers"]) >= STEPS
    page = viewer.page
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def thread_ms():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * next(entry["value"] for entry in metrics if entry["name"] == "ThreadTime")

    def frame_ms(act):
        times = []
        for frame in range(FRAMES):
            start = thread_ms()
            act(frame)
            viewer.settle()
            times.append(thread_ms() - start)
        return statistics.median(times)

    x, y = viewer.point(viewer.memory, 0.3, 0.5)
    times = {"hover": frame_ms(lambda frame: page.mouse.move(x + 9 * frame, y + 5 * frame))}
    times["zoom"] = frame_ms(lambda frame: page.mouse.wheel(0, 10 if frame % 2 else -10))
    page.mouse.move(*viewer.point(viewer.network, 0.5, 0.5))
    times["scroll"] = frame_ms(lambda _: page.mouse.wheel(0, 300))
    page.locator("#network").get_by_text("Fit").click()
    times["hover, with the whole network in sight"] = frame_ms(
        lambda frame: page.mouse.move(x + 9 * frame, y + 5 * frame)
    )
    times["select"] = frame_ms(lambda _: page.keyboard.press("ArrowRight"))
    print({action: round(ms, 1) for action, ms in times.items()})
    assert max(times.values()) < MOST_MS

"""The viewer's page, driven as a reader would: by the mouse and the keys."""

import json

from playwright.sync_api import Page


class Viewer:
    def __init__(self, page: Page):
        self.page = page
        self.memory = page.locator("#memory canvas")
        self.network = page.locator("#network canvas")
        self.inspector = page.locator("#inspector")
        self.title = page.locator("#inspector h2")
        self.data = json.loads(page.locator("#data").text_content())
        self.plan = self.data["plan"]

    def settle(self):
        """Waits until the canvases are drawn."""
        self.page.evaluate("new Promise(f => requestAnimationFrame(() => setTimeout(f)))")

    def point(self, canvas, across, down):
        """The place at these shares of a canvas's width and height."""
        box = canvas.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def column(self, step):
        """The share of the memory chart's width at which a step lies, roughly."""
        return 0.1 + 0.88 * (step + 0.5) / len(self.plan["steps"])

    def find(self, canvas, across, text):
        """Moves down a canvas until the tooltip has this text, and returns the place."""
        self.settle()
        tooltip = self.page.locator("#tooltip:visible")
        for down in range(1, 100, 3):
            place = self.point(canvas, across, down / 100)
            self.page.mouse.move(*place)
            if any(text in shown for shown in tooltip.all_inner_texts()):
                return place
        raise AssertionError(f"no tooltip shows {text!r}")

    def click(self, canvas, across, text):
        """Selects what find() finds, and takes the pointer away."""
        place = self.find(canvas, across, text)
        self.page.mouse.click(*place)
        self.page.mouse.move(0, 0)
        return place

    def colour(self, canvas, place):
        """Red, green, blue and opacity."""
        self.settle()
        return canvas.evaluate(
            """(canvas, [x, y]) => {
                const {left, top} = canvas.getBoundingClientRect();
                const copy = new OffscreenCanvas(1, 1).getContext("2d");
                copy.drawImage(canvas, Math.round(left - x), Math.round(top - y));
                return [...copy.getImageData(0, 0, 1, 1).data];
            }""",
            list(place),
        )

    def section(self, title):
        """A part of the inspector."""
        return self.inspector.locator("section", has=self.page.locator(f"h3:text-is('{title}')"))

    def links(self, title):
        return self.section(title).locator(".link span.name")

    def search(self, query):
        self.page.keyboard.press("/")
        self.page.keyboard.type(query)

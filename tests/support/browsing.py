"""What a participant does in Chromium, with real input."""

from playwright.sync_api import expect

from tests.support.helpers import ratings_stored

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}


def set_pace(page, pace):
    """Speeds up, or with 0 stops, the moment for which a new page takes no press."""
    session = page.context.new_cdp_session(page)
    session.send("Animation.enable")
    session.send("Animation.setPlaybackRate", {"playbackRate": pace})


def begin(page, link):
    set_pace(page, 50)
    page.goto(link)
    press(page, "I agree")
    page.wait_for_url("**/v/**")
    press(page, "Start")
    return sliders_of(page, 1)


def sliders_of(page, number):
    """Waits until that page has come, and takes presses."""
    expect(page.get_by_text(f"Page {number} of")).to_be_visible()
    page.wait_for_load_state()
    expect(page.locator("main")).to_have_css("pointer-events", "auto")
    return page.get_by_role("slider").all()


def press(page, name):
    page.get_by_role("button", name=name).click()


def at(slider, share):
    return {"x": 1 + share * (slider.bounding_box()["width"] - 2), "y": 22}


def point(slider, value):
    """Where on the screen the thumb is at that value."""
    box = slider.bounding_box()
    return box["x"] + 14 + (box["width"] - 28) * value / 100, box["y"] + box["height"] / 2


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def touch(page, *points, radius=1):
    """One finger comes down on the first point, and leaves from the last."""
    session = page.context.new_cdp_session(page)
    for number, (x, y) in enumerate(points):
        finger = {"x": x, "y": y, "radiusX": radius, "radiusY": radius}
        kind = "touchMove" if number else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def shown(page):
    return page.locator(".value").all_text_contents()


def stored():
    return list(ratings_stored().order_by("id").values_list("value", flat=True))

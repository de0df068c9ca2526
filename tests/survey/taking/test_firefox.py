"""A participant's whole way in Firefox, with the main gestures."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

from survey.models import Visit
from tests.support.browsing import stored
from tests.support.helpers import unavailable
from tests.support.network import free_port, wait_until

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def firefox():
    browser = shutil.which("firefox-esr") or shutil.which("firefox")
    driver = shutil.which("geckodriver")
    if not (browser and driver):
        unavailable("Firefox and geckodriver are not both on the PATH")
    options, nowhere = webdriver.FirefoxOptions(), free_port()
    options.binary_location = browser
    options.add_argument("-headless")
    # Whatever is not on this machine goes to a proxy that does not exist.
    network = {"proxy.type": 1, "proxy.failover_direct": False, "proxy.allow_bypass": False}
    network |= {"proxy.http": "127.0.0.1", "proxy.http_port": nowhere}
    network |= {"proxy.ssl": "127.0.0.1", "proxy.ssl_port": nowhere}
    network |= {"dns.disabled": True, "trr.mode": 5, "connectivity-service.enabled": False}
    for name, value in network.items():
        options.set_preference(f"network.{name}", value)
    # Given both programs, Selenium looks for none and downloads none.
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as firefox:
        firefox.set_window_size(600, 700)
        yield firefox


def test_the_whole_study_in_firefox(firefox, open_study, live_server):
    open_study(checks=[], items_per_participant=2, participants=1)
    link = f"http://127.0.0.1:{live_server.thread.port}/s/trial/"

    def find(selector):
        return firefox.find_elements("css selector", selector)

    def wait_for(text):
        script = """const main = document.querySelector("main");
            return document.readyState === "complete" && main.innerText.includes(arguments[0])
                && getComputedStyle(main).pointerEvents === "auto" """
        wait_until(lambda: firefox.execute_script(script, text))

    def shown():
        return [each.text for each in find(".value")]

    def drag(kind, place, *values):
        """A mouse or a finger comes down on the first value, and leaves from the last."""
        slider = find("[type=range]")[place]
        firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", slider)
        actions = ActionBuilder(firefox, mouse=PointerInput(kind, kind), duration=0)
        offsets = [round((slider.rect["width"] - 28) * (value - 50) / 100) for value in values]
        actions.pointer_action.move_to(slider, offsets[0], 0).pointer_down()
        for offset in offsets[1:]:
            actions.pointer_action.move_to(slider, offset, 0)
        actions.pointer_action.pointer_up()
        actions.perform()

    def keys(*pressed):
        ActionChains(firefox).send_keys(*pressed).perform()

    firefox.get(link)
    for text in ("I agree", "Start"):
        wait_for(text)
        find("button")[0].click()
    wait_for("Page 1 of")
    find(".slider label")[0].click()
    keys(Keys.SPACE)
    wait_until(lambda: firefox.execute_script("return scrollY >= scrollMaxY - 1"))
    assert shown() == [""] * 4
    drag("mouse", 0, 80)
    drag("mouse", 1, 0, 70, 0)
    drag("touch", 2, 50)
    drag("touch", 2, 52)  # On the thumb.
    drag("mouse", 0, 81)
    keys(Keys.PAGE_DOWN, Keys.DOWN, Keys.END)
    assert shown() == ["80", "0", "50", ""]

    firefox.refresh()
    firefox.back()
    wait_for("Page 1 of")
    assert shown() == ["80", "0", "50", ""]
    find("button")[0].click()
    wait_for("Please check")
    drag("touch", 3, 10, 20, 30)
    assert find(".problems li") == []
    wait_for("Page 1 of")
    find("button")[0].click()

    wait_for("Page 2 of")
    keys(Keys.TAB, Keys.HOME, Keys.TAB, Keys.END, Keys.TAB, Keys.RIGHT, Keys.TAB, Keys.SPACE)
    keys(Keys.TAB, Keys.ENTER)
    wait_for("Your completion code")
    firefox.get(link)
    wait_for("already taken part")
    assert find("#code")[0].text == Visit.objects.get().code
    assert stored() == [80, 0, 50, 30, 0, 100, 51, 50]
    assert firefox.get_cookies() == []

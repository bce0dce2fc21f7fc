"""Drives Debian's Firefox and WebKit with Selenium, since Playwright needs its own builds."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from io import BytesIO

import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from knn.core.project import BUNDLED_DIRECTORY

GECKODRIVER = BUNDLED_DIRECTORY / ".cache" / "browser-tools" / "bin" / "geckodriver"
TIMEOUT_SECONDS = 60


def _find_program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}: run .ci/browser-tools browsers")


@contextmanager
def start_firefox(home_directory):
    options = webdriver.FirefoxOptions()
    options.binary_location = _find_program("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(home_directory))
    environment = os.environ | {"HOME": str(home_directory)}
    service = webdriver.FirefoxService(_find_program(GECKODRIVER), env=environment)
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def start_webkit(home_directory):
    command = [_find_program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as display:
        try:
            environment = {
                "DISPLAY": f":{display.stdout.readline().strip()}",
                "HOME": str(home_directory),
            }
            program = _find_program("WebKitWebDriver")
            service = webdriver.WebKitGTKService(program, env=os.environ | environment)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            display.terminate()


class WebDriverPage:
    """Operates a page with native clicks and keys. Elements are given as CSS selectors."""

    def __init__(self, driver):
        self.driver = driver
        driver.implicitly_wait(TIMEOUT_SECONDS)
        driver.set_script_timeout(TIMEOUT_SECONDS)
        driver.set_window_size(1280, 900)

    def find_element(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, selector):
        scroll = "element => element.scrollIntoView({ block: 'center', behavior: 'instant' })"
        self.evaluate(selector, scroll)
        self.find_element(selector).click()

    def evaluate(self, selector, function, *arguments):
        """Call the JavaScript `function` with the element and `arguments`."""
        script = f"return ({function})(...arguments)"
        return self.driver.execute_script(script, self.find_element(selector), *arguments)

    def wait_until(self, predicate, description):
        poller = WebDriverWait(self.driver, TIMEOUT_SECONDS, poll_frequency=0.05)
        poller.until(lambda _: predicate(), description)

    def wait_for_function(self, selector, function, *arguments):
        description = f"{selector} {function}"
        self.wait_until(lambda: self.evaluate(selector, function, *arguments), description)

    def wait_for_text(self, selector, text):
        has_text = "(element, text) => element.innerText.includes(text)"
        self.wait_for_function(selector, has_text, str(text))

    def capture_element(self, selector):
        """Crop a window screenshot, since WebKit omits video from an element screenshot."""
        self.evaluate(selector, "element => element.scrollIntoView()")
        box = self.evaluate(selector, "element => element.getBoundingClientRect().toJSON()")
        screenshot = Image.open(BytesIO(self.driver.get_screenshot_as_png()))
        return screenshot.crop([round(box[side]) for side in ("left", "top", "right", "bottom")])

    @contextmanager
    def enter_frame(self, selector):
        self.evaluate(selector, "element => element.scrollIntoView()")
        self.driver.switch_to.frame(self.find_element(selector))
        yield
        self.driver.switch_to.parent_frame()

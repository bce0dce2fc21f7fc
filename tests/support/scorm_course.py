"""A fake learning management system that hosts a SCORM package on the scorm-again runtime."""

import shutil
from zipfile import ZipFile

from knn.export.lms.embed import export_embed

RUNTIME_SCRIPT = "scorm-again/dist/scorm12.js"
# `rejectedCalls` logs failed API calls, and `record` is the server's copy of the committed data.
# Like Moodle, the page sends only what changed since its last attempt, even if that one failed.
# With sendsFullModel, it sends every element, as scorm-again does by default.
HOST_PAGE = """<!doctype html><title>Course</title><link rel="icon" href="data:,">
<script src="scorm12.js"></script>
<script>
const rejectedCalls = [];
var record, writeCalls = [], isOffline = false, sendsFullModel = false;
function createApi(savedRecord) {
  window.API = new Scorm12API({ logLevel: 5 });
  const readValues = () => {
    const { core, suspend_data } = API.renderCMIToJSONObject().cmi;
    return { status: core.lesson_status, location: core.lesson_location, exit: core.exit,
             score: core.score.raw, suspend_data };
  };
  if (savedRecord) {
    const { status, location, score, suspend_data } = savedRecord;
    const core = { lesson_status: status, lesson_location: location, score: { raw: score } };
    API.loadFromJSON({ core, suspend_data });
  }
  let lastSent = readValues();
  record = readValues();
  for (const name of ["LMSInitialize", "LMSGetValue", "LMSSetValue", "LMSCommit", "LMSFinish"]) {
    const call = API[name].bind(API);
    API[name] = (...args) => {
      const result = call(...args);
      if (API.LMSGetLastError() !== "0") rejectedCalls.push([name, ...args]);
      if (["LMSInitialize", "LMSGetValue"].includes(name)) return result;
      writeCalls.push(name);
      if (name === "LMSSetValue") return result;
      const changes = Object.entries(readValues())
        .filter(([key, value]) => sendsFullModel || lastSent[key] !== value);
      lastSent = readValues();
      if (isOffline) return "false";
      Object.assign(record, Object.fromEntries(changes));
      return result;
    };
  }
}
</script>
<iframe width="1200" height="700"></iframe>"""


class ScormHost:
    """One browser window of the fake system, with the lesson in its iframe."""

    def __init__(self, page):
        self.page, self.lesson = page, page.frame_locator("iframe")
        self.video = self.lesson.locator("video")

    def launch(self, record=None):
        """Start a session from the saved `record`, or as a new student if it is None."""
        self.page.evaluate("record => createApi(record)", record)
        self.page.locator("iframe").evaluate("frame => { frame.src = 'package/index.html' }")
        self.page.wait_for_function("API.isInitialized()")

    def reload_lesson(self):
        """Reload only the frame, so that the API keeps its session and its copy of the record."""
        self.page.frames[1].goto(self.page.frames[1].url)
        assert self.page.evaluate("rejectedCalls.splice(0)") == [["LMSInitialize", ""]]

    def open_window(self):
        """Return this course in a second window of the same browser profile."""
        page = self.page.context.new_page()
        page.goto(self.page.url)
        return ScormHost(page)

    def replace_record(self, record):
        """Apply another window's commits to the server's record, but not to this window's API."""
        self.page.evaluate("latest => { record = latest; writeCalls = [] }", record)

    def unload_lesson(self):
        """Unload the lesson, whether or not it calls LMSFinish, and return the record."""
        self.page.locator("iframe").evaluate(
            "frame => new Promise(resolve => { frame.onload = resolve; frame.src = 'about:blank' })"
        )
        return self.record

    @property
    def record(self):
        return self.page.evaluate("record")

    def finish_session(self):
        """Unload a lesson that was used, which must call LMSFinish, and return the record."""
        self.unload_lesson()
        assert self.page.evaluate("API.isTerminated()")
        return self.record


def extract_package(source, directory):
    """Export `source`, extract it to package/ in `directory`, and return the ZIP's path."""
    [path] = export_embed(source, "scorm", directory / "out").paths
    with ZipFile(path) as archive:
        archive.extractall(directory / "package")
    return path


def write_course(source, directory, runtime_path):
    """Write the fake system's index.html, its runtime and the package to `directory`."""
    extract_package(source, directory)
    shutil.copy(runtime_path, directory)
    (directory / "index.html").write_text(HOST_PAGE)

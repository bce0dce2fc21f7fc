// Reports to a SCORM 1.2 run-time: the share played, the score, and the playback position.
// The browser stores no progress, because the next student may share it.

/* global canSeek, seek -- defined in player.js */

const COMPLETION_THRESHOLD = 0.9; // of the video up to its last word
const SLICE_COUNT = 1000; // one character each in suspend_data, which holds 4,096
const UNANSWERED_CREDIT = 0.25; // of a mark, as a random guess would earn, once the video is complete
const SAVE_INTERVAL_SECONDS = 10; // of playback
const IDLE_TIMEOUT_MS = 15 * 60 * 1000;

const STATUS = "cmi.core.lesson_status";
const LOCATION = "cmi.core.lesson_location";
const SCORE = "cmi.core.score.raw";
const SUSPEND_DATA = "cmi.suspend_data";
const SESSION_TIME = "cmi.core.session_time";

const REVISION_KEY = `knn-scorm-revision ${location.pathname}`;
const UNFINISHED_SESSION = Symbol.for(REVISION_KEY);

function findApi(start) {
  for (let frame = start; frame; frame = frame === frame.parent ? null : frame.parent) {
    try {
      if (frame.API) return frame.API;
    } catch {
      // This frame is cross-origin, but an ancestor may be same-origin.
    }
  }
  return null;
}

function formatTimespan(milliseconds) {
  const seconds = Math.round(milliseconds / 1000);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return parts.map((part) => String(part).padStart(2, "0")).join(":");
}

function createElement(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// Add a hidden alert that stays in the viewport, with a button if `buttonLabel` is given.
function addAlert(message, buttonLabel, onclick) {
  const alert = createElement("p", { className: "warning refusal panel", hidden: true, textContent: `${message} ` });
  alert.setAttribute("role", "alert");
  if (buttonLabel) alert.append(createElement("button", { type: "button", textContent: buttonLabel, onclick }));
  document.body.prepend(alert);
  return alert;
}

function markPlayed(slices, { played }, duration) {
  const getIndex = (seconds) => Math.round((SLICE_COUNT * seconds) / duration);
  for (let range = 0; range < played.length; range++) {
    slices.fill(1, getIndex(played.start(range)), getIndex(played.end(range)));
  }
}

// Return the value for score.raw. Only a fully answered quiz can lower `previousScore`.
function computeScore({ right, answered, total }, isComplete, previousScore) {
  // No score is sent until one is earned, since Moodle can be set to take any score as completion.
  if (!isComplete && answered === 0) return previousScore;
  const marks = right + (isComplete ? UNANSWERED_CREDIT * (total - answered) : 0);
  const score = total ? Math.round((100 * marks) / total) : 100;
  return answered < total && Number(previousScore) > score ? previousScore : String(score);
}

// Return the value for lesson_status, which never reverts to "incomplete".
function computeStatus(isComplete, initialStatus) {
  if (isComplete) return initialStatus === "passed" ? "passed" : "completed";
  return initialStatus === "failed" ? "failed" : "incomplete";
}

function describeProgress(share, isComplete, { answered, total }, score) {
  const formatPercent = (fraction) => `${Math.floor(100 * fraction)}%`;
  const played = `You have played ${formatPercent(share)} of the video, and ${formatPercent(COMPLETION_THRESHOLD)} completes it.`;
  const scored = answered < total ? "The quiz below sets your score." : score && `Your score is ${score} out of 100.`;
  return `${isComplete ? "You have completed the video." : played} ${scored}`;
}

function readRevision() {
  try {
    return localStorage.getItem(REVISION_KEY);
  } catch {
    return null; // storage is denied to some third-party frames
  }
}

// An LMS gives each window a copy of the record at launch, and never refreshes it. Some send that
// whole copy on LMSCommit and LMSFinish, so a window whose copy is stale must call neither.
// Windows of one browser detect each other's saves by a random revision in localStorage.
// A save on another device is undetectable, so after IDLE_TIMEOUT_MS the student has to confirm.
class StaleWindowGuard {
  #state = "current"; // or "expired", or "stale"

  // `session` holds the `revision` that this window last saw, and the time it was last `activeAt`.
  constructor(session, video, onResume) {
    this.session = session;
    this.video = video;
    this.staleAlert = addAlert(
      "You have continued this lesson in another window, so this one no longer saves your progress. Close this window, and open the lesson again from your course.",
    );
    this.expiredAlert = addAlert(
      "This window has been idle, so saving is paused. If you have since used this lesson on another device or in another browser, close this window and open the lesson again. Otherwise:",
      "Continue here",
      () => {
        session.activeAt = Date.now();
        this.#setState("current");
        onResume();
      },
    );
    addEventListener("storage", () => this.checkWritable());
    for (const type of ["pointerdown", "keydown", "wheel"]) {
      addEventListener(type, () => this.recordActivity(), { capture: true, passive: true });
    }
  }

  // Update the state and its alert, and return whether this window may write to the LMS.
  checkWritable() {
    const { revision, activeAt, startedAt } = this.session;
    // A missing revision is no conflict: the LMS may clear localStorage.
    if (this.#state === "stale" || (readRevision() ?? revision) !== revision) this.#setState("stale");
    else if (Date.now() - (activeAt ?? startedAt) > IDLE_TIMEOUT_MS) this.#setState("expired");
    return this.#state === "current";
  }

  recordActivity() {
    if (this.checkWritable()) this.session.activeAt = Date.now();
  }

  invalidateOtherWindows() {
    this.recordActivity();
    try {
      const revision = String(Math.random());
      localStorage.setItem(REVISION_KEY, revision);
      this.session.revision = revision;
    } catch {
      // Without storage, only the idle timeout applies.
    }
  }

  #setState(state) {
    if (state === this.#state) return;
    this.#state = state;
    this.staleAlert.hidden = state !== "stale";
    this.expiredAlert.hidden = state !== "expired";
    for (const control of document.querySelectorAll("#quiz input, #quiz button")) control.disabled = state !== "current";
    if (state !== "current") this.video.pause();
  }
}

// Commits values to the LMS, and shows an alert until a failed commit is retried successfully.
class RecordWriter {
  constructor(api, initialValues, onRetry) {
    this.api = api;
    // LMSSetValue rejects "not attempted", so a rollback needs another status.
    this.committed = { ...initialValues, [STATUS]: initialValues[STATUS].replace(/^(not attempted)?$/, "incomplete") };
    const message = "Your progress could not be saved. Check your connection, and that you are still signed in.";
    this.failureAlert = addAlert(message, "Try again", onRetry);
  }

  get hasFailed() {
    return !this.failureAlert.hidden;
  }

  write(values) {
    if (this.hasFailed) {
      // Moodle never resends an unchanged value, even after a failed request, so roll back first.
      const rollback = Object.entries(this.committed).filter(([name, value]) => name in values && values[name] !== value);
      this.#commit(rollback);
    }
    this.failureAlert.hidden = this.#commit(Object.entries(values));
    if (this.hasFailed) return;
    for (const name of Object.keys(this.committed)) this.committed[name] = values[name] ?? this.committed[name];
  }

  #commit(entries) {
    try {
      const results = entries.map((entry) => this.api.LMSSetValue(...entry));
      return [...results, this.api.LMSCommit("")].every((result) => String(result) === "true");
    } catch {
      return false; // the window that holds the API has closed
    }
  }
}

function trackProgress(api, session, film) {
  const initial = Object.fromEntries([STATUS, LOCATION, SCORE, SUSPEND_DATA].map((name) => [name, String(api.LMSGetValue(name))]));
  const video = film.querySelector("video");
  const progressNote = createElement("p", { id: "progress", className: "note" });
  film.after(progressNote);
  const guard = new StaleWindowGuard(session, video, saveProgress);
  const writer = new RecordWriter(api, initial, saveProgress);

  let { played = "", ...work } = Object.fromEntries(new URLSearchParams(initial[SUSPEND_DATA]));
  const slices = Array.from({ length: SLICE_COUNT }, (_, index) => Number(played[index] === "1"));
  let marks = { right: 0, answered: 0, total: document.querySelectorAll("#quiz form").length };
  let score = initial[SCORE];
  let position = Number(initial[LOCATION]) || 0;
  let savedPosition = position;
  let savedValues = null; // as JSON
  let isUnloaded = false;

  const getPlayedShare = () => slices.filter(Boolean).length / SLICE_COUNT;
  const isComplete = () => ["completed", "passed"].includes(initial[STATUS]) || getPlayedShare() >= COMPLETION_THRESHOLD;
  const getSessionTime = () => formatTimespan(Date.now() - session.startedAt);
  const showProgress = () => (progressNote.textContent = describeProgress(getPlayedShare(), isComplete(), marks, score));

  function saveProgress() {
    if (isUnloaded || !guard.checkWritable()) return;
    score = computeScore(marks, isComplete(), score);
    showProgress();
    const values = {
      [LOCATION]: String(position),
      [SUSPEND_DATA]: String(new URLSearchParams({ ...work, played: slices.join("") })),
      [STATUS]: computeStatus(isComplete(), initial[STATUS]),
      ...(score && { [SCORE]: score, "cmi.core.score.min": "0", "cmi.core.score.max": "100" }),
      "cmi.core.exit": isComplete() && marks.answered === marks.total ? "" : "suspend",
    };
    if (JSON.stringify(values) === savedValues && !writer.hasFailed) return;
    // The save at launch adds no progress, so it leaves other windows current.
    if (savedValues !== null) guard.invalidateOtherWindows();
    [savedValues, savedPosition] = [JSON.stringify(values), position];
    writer.write({ ...values, [SESSION_TIME]: getSessionTime() });
  }

  document.addEventListener("quiz-answered", ({ detail }) => (marks = detail));
  document.dispatchEvent(new CustomEvent("work-restore", { detail: work }));
  document.addEventListener("work-changed", ({ detail }) => {
    work = { ...work, ...detail };
    queueMicrotask(saveProgress); // after the "quiz-answered" listener has updated `marks`
  });
  if (position > 0) seek(video, position);
  saveProgress();

  video.addEventListener("timeupdate", () => {
    if (video.played.length === 0) return;
    guard.recordActivity();
    const [lastWordTime, wasComplete] = [Number(film.dataset.lastWord) || video.duration, isComplete()];
    markPlayed(slices, video, lastWordTime);
    // If the video could not seek to the saved position, keep that position until playback passes it.
    if (canSeek(video) || video.currentTime > position) {
      position = video.currentTime >= lastWordTime ? 0 : Math.floor(video.currentTime);
    }
    if (isComplete() !== wasComplete || Math.abs(position - savedPosition) >= SAVE_INTERVAL_SECONDS) saveProgress();
    else showProgress();
  });
  // Browsers may drop requests during unload, so no save is deferred until then.
  video.addEventListener("pause", saveProgress);
  document.addEventListener("visibilitychange", saveProgress);
  addEventListener("online", saveProgress);
  addEventListener("pagehide", () => {
    if (isUnloaded) return;
    saveProgress();
    isUnloaded = true;
    // A window that was never used has nothing to report, and may be stale without knowing it.
    const canFinish = session.activeAt !== null && guard.checkWritable();
    api[UNFINISHED_SESSION] = canFinish ? null : session;
    if (!canFinish) return;
    api.LMSSetValue(SESSION_TIME, getSessionTime());
    api.LMSFinish("");
  });
  // The back/forward cache can restore a page that has stopped saving.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}

// If only this frame was reloaded, without LMSFinish, LMSInitialize fails and the session continues.
function openSession(api) {
  if (String(api.LMSInitialize("")) === "true") return { revision: readRevision(), startedAt: Date.now(), activeAt: null };
  const session = api[UNFINISHED_SESSION];
  api[UNFINISHED_SESSION] = null;
  return session;
}

const api = findApi(window) ?? findApi(window.opener) ?? findApi(top.opener);
const session = api && openSession(api);
if (session) {
  trackProgress(api, session, document.querySelector(".film"));
} else {
  const textContent = "This page is not connected to a course, so your progress is not being recorded.";
  document.querySelector("main").prepend(createElement("p", { className: "warning panel", textContent }));
}

// The session goes from "ready" to "recording", "saving" and, if the words were right, "review".
import { Microphone } from "./microphone.js";
import { byId, followLevel, show, showProblem } from "./view.js";

const session = { phase: "ready", sentences: [], sentence: null, microphone: null };
const player = new Audio();
const STOPPED = "The record command has stopped. Run it again, and open the address that it prints.";
const POLL_INTERVAL_MS = 1000;
let unsaved = null, asked = 0;

const isBusy = () => session.phase === "recording" || session.phase === "saving";
const place = () => session.sentences.indexOf(session.sentence);

function enter(phase) {
  session.phase = phase;
  if (session.sentence) show(session, goTo);
}

/** Every request is answered with the whole state, a problem, or both. */
async function ask(address, options) {
  const turn = ++asked;
  const reply = await fetch(address, options).catch(() => null);
  if (!reply?.ok) throw new Error(reply?.status > 403 ? await reply.text() : STOPPED);
  const lesson = await reply.json();
  if (turn !== asked) return false;
  if (!unsaved) showProblem(lesson.problem ?? lesson.notes.join("\n"));
  Object.assign(session, { revision: lesson.revision, isInvalid: !lesson.scenes });
  if (session.isInvalid) return false;
  const at = place(), key = session.sentence?.key;
  const sentences = lesson.scenes.flatMap((scene) => scene.sentences.map((each, number) => Object.assign(each, { scene, number })));
  const same = [sentences[at], ...sentences].find((each) => key && each?.key === key);
  const sentence = same ?? sentences[at] ?? sentences.find((each) => !each.isRead) ?? sentences[0];
  Object.assign(session, { lesson, sentences, sentence });
  if (key && !same) session.changedKey = sentence.key;
  return Boolean(same) && !lesson.problem;
}

async function refresh() {
  if (isBusy() || unsaved) return;
  await ask("state").catch((error) => showProblem(error.message));
  const isOutdated = session.isInvalid || session.changedKey === session.sentence?.key;
  enter(session.phase === "review" && isOutdated ? "ready" : session.phase);
}

/** Refresh when an input changes on disk, since an edit need not take the focus from the page. */
async function pollRevision() {
  const reply = await fetch("revision").then((response) => response.json()).catch(() => null);
  if (reply && reply.revision !== session.revision) await refresh();
  setTimeout(pollRevision, POLL_INTERVAL_MS);
}

function goTo(sentence) {
  if (isBusy()) return;
  player.pause();
  session.sentence = sentence ?? session.sentence;
  enter("ready");
}

function nextUnread() {
  const after = place() + 1;
  return [...session.sentences.slice(after), ...session.sentences.slice(0, after)].find((each) => !each.isRead);
}

async function turnOn() {
  try {
    session.microphone = Object.assign(await Microphone.open(), { onlimit: stop, onlost: lose });
    if (!unsaved) showProblem();
  } catch (error) {
    showProblem(`The microphone could not be used (${error.message}). Allow it beside the address bar, and press Space again.`);
  }
  enter("ready");
}

async function lose() {
  await stop();
  session.microphone = null;
  enter("ready");
}

function start() {
  if (session.isInvalid) return;
  session.changedKey = null;
  asked++; // so that a late answer cannot change the sentence under the reader
  player.pause();
  session.microphone.start();
  enter("recording");
}

async function stop() {
  if (session.phase !== "recording") return;
  enter("saving");
  const { scene, key, text } = session.sentence, body = await session.microphone.stop();
  await send(`attempts/${encodeURIComponent(scene.name)}/${key}?${new URLSearchParams({ words: text })}`, body, scene);
}

async function send(address, body, scene) {
  enter("saving");
  try {
    unsaved = null;
    const isGood = await ask(address, { method: "POST", body }) && session.sentence.isRead && !session.sentence.objection;
    enter(isGood ? "review" : "ready");
    if (isGood) play();
  } catch (error) {
    unsaved = [address, body, scene];
    const advice = `Space tries again. Or download it, and put it in ${session.lesson.folder}/${scene.name}.`;
    showProblem(`That attempt is not saved yet. ${error.message} ${advice}`, body);
    enter("ready");
  }
}

function play() {
  player.src = `sounds/${session.sentence.key}?${asked}`;
  player.play().catch(moveOn);
}

function moveOn(error) {
  if (session.phase === "review" && error?.name !== "AbortError") goTo(nextUnread());
}

function record() {
  if (session.phase === "recording") return stop();
  if (unsaved) return send(...unsaved);
  if (!session.microphone) return turnOn();
  if (session.phase === "review") {
    const next = nextUnread();
    goTo(next);
    if (!next) return;
  }
  start();
}

async function approve() {
  enter("saving");
  const isKept = await ask(`approvals/${session.sentence.key}?audio=${session.sentence.audioVersion}`, { method: "PUT" }).catch((error) => showProblem(error.message));
  enter("ready");
  if (isKept) goTo(nextUnread());
}

const actions = {
  record: [" ", record],
  again: ["r", start],
  play: ["p", play],
  approve: ["k", approve],
  previous: ["arrowleft", () => goTo(session.sentences[place() - 1])],
  next: ["arrowright", () => goTo(session.sentences[place() + 1])],
  unread: ["n", () => goTo(nextUnread())],
};
for (const [id, [, action]] of Object.entries(actions)) byId(id).onclick = () => session.sentence && action();

// Space records wherever the focus is, so it must not also press a button when it is let go.
onkeyup = (event) => { if (event.key === " ") event.preventDefault(); };
onkeydown = (event) => {
  const id = Object.keys(actions).find((each) => actions[each][0] === event.key.toLowerCase());
  if (!id || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const isMove = event.key.startsWith("Arrow");
  if (!byId(id).hidden && (isMove || !event.repeat)) byId(id).click();
};
onbeforeunload = (event) => { if (isBusy() || unsaved) event.preventDefault(); };
onfocus = refresh; // the script may have been edited meanwhile
player.onended = () => moveOn();

followLevel(session);
await refresh();
pollRevision();

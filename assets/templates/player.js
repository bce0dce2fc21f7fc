// Makes a <video> keep its captions and its seeking, however it is served, and say what is wrong.

const waitingSeeks = new WeakMap(); // for each video: { seconds, resumes }

function preparePlayer(video, cues) {
  rescueCaptions(video, cues);
  rescueSeeking(video, addNotice(video));
  takeTurns(video);
}

// Lies over the top of the picture while it stands still. Its styles suit anybody's page.
function addNotice(video) {
  const [anchor, box, words, bar] = ["div", "div", "div", "progress"].map((tag) => document.createElement(tag));
  anchor.style.cssText = "position: relative; z-index: 1; pointer-events: none;";
  anchor.setAttribute("role", "status");
  box.className = "knn-notice";
  box.style.cssText = `position: absolute; inset: 8px 8px auto; padding: 8px 12px; border: 1px solid #888;
    border-radius: 8px; background: white; color: black; font: 14px/1.35 system-ui, sans-serif;`;
  bar.setAttribute("aria-label", "Fetched so far");
  box.append(words, bar);
  anchor.append(box);
  video.before(anchor);

  let trouble = "";
  function show() {
    const seconds = waitingSeeks.get(video)?.seconds;
    const isComing = bar.value > 0 && seconds > 0;
    const text = isComing ? `${trouble} It will then go to ${clock(seconds)}.` : trouble;
    if (words.textContent !== text) words.textContent = text;
    bar.style.cssText = bar.value > 0 ? "display: block; width: 100%;" : "display: none;";
    box.hidden = !trouble || !(video.paused || video.error);
  }
  for (const change of ["play", "pause"]) video.addEventListener(change, show);
  show();
  return (text, share = 0) => {
    [trouble, bar.value] = [text, share];
    show();
  };
}

function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

// Pauses when another starts. That one may be in any frame, and from any host.
function takeTurns(video) {
  let since = 0;
  function tell(frame) {
    frame.postMessage({ knnPlayingSince: since }, "*");
    for (let index = 0; index < frame.length; index++) tell(frame[index]);
  }
  video.addEventListener("play", () => {
    since = Date.now() + Math.random(); // so that two cannot tie
    tell(top);
  });
  addEventListener("message", ({ data }) => data?.knnPlayingSince > since && video.pause());
}

// A browser refuses a caption file over file://, and from another host.
function rescueCaptions(video, cues) {
  const element = video.querySelector("track");
  function addCues() {
    element.remove();
    const track = video.addTextTrack(element.kind, element.label, element.srclang);
    for (const cue of cues) track.addCue(new VTTCue(...cue));
    track.mode = "showing";
  }
  const isRefused = location.protocol === "file:" || new URL(element.src).origin !== origin;
  if (isRefused || element.readyState === element.ERROR) return addCues();
  element.addEventListener("error", addCues, { once: true });
  if (element.default) element.track.mode = "showing"; // which WebKit does not do by itself
}

// Anywhere, unless a moment is given: some browsers can seek in just the part that has arrived.
function canSeek(video, seconds = Infinity) {
  const { seekable } = video;
  return seekable.length > 0 && seekable.end(seekable.length - 1) >= Math.min(seconds, video.duration - 1);
}

// A host that ignores range requests cannot be sought in, but a whole copy in memory can.
// Most browsers admit that they cannot seek there. WebKit tries, and fails with an error.
function rescueSeeking(video, notice) {
  let isFetching = false;
  const isHosted = () => video.currentSrc.startsWith("http");

  async function playCopy() {
    if (isFetching) return;
    hold(video);
    isFetching = true;
    const report = (share) => notice("This site cannot skip within a video, so all of it is being fetched.", share);
    const copy = await fetchWhole(video.currentSrc, report).catch(() => null);
    isFetching = false;
    if (!copy) return notice(whatIsWrong(video));
    const { seconds = video.currentTime, resumes } = waitingSeeks.get(video) ?? {};
    waitingSeeks.set(video, { seconds, resumes: resumes || !video.paused });
    video.src = URL.createObjectURL(copy);
  }

  const loaded = () => (isHosted() && !canSeek(video) ? playCopy() : stopWaiting(video));
  const failed = () => (isHosted() ? playCopy() : notice(whatIsWrong(video)));
  video.addEventListener("loadstart", () => notice(""));
  video.addEventListener("loadedmetadata", loaded);
  video.addEventListener("error", failed);
  if (video.error) failed();
  else if (video.readyState > 0) loaded();
}

function whatIsWrong({ error, src, readyState }) {
  if (!error) return "This site cannot skip within a video, so it plays only from the start.";
  const file = decodeURIComponent(src.match(/[^/]+\.mp4/)?.[0] ?? "its file");
  const fault = readyState > 0 ? `this site may be unable to skip within ${file}` : `${file} may be missing or damaged`;
  return `The video cannot be played. Check your connection and reload the page, or tell your teacher that ${fault}.`;
}

async function fetchWhole(address, report) {
  // Otherwise the request may queue behind the video's own, for their shared place in the cache.
  const response = await fetch(address, { cache: "no-store" });
  if (!response.ok || response.headers.get("Content-Type")?.includes("html")) return null; // a sign-in page
  const [reader, size, parts] = [response.body.getReader(), response.headers.get("Content-Length"), []];
  for (let received = 0, part; !(part = await reader.read()).done; ) {
    parts.push(part.value);
    received += part.value.length;
    report(received / (Number(size) || 2 * received));
  }
  return new Blob(parts, { type: "video/mp4" });
}

function seek(video, seconds) {
  waitingSeeks.set(video, { seconds });
  if (canSeek(video, seconds)) stopWaiting(video);
}

function stopWaiting(video) {
  const waiting = waitingSeeks.get(video);
  if (!waitingSeeks.delete(video)) return;
  video.currentTime = waiting.seconds;
  if (waiting.resumes) play(video);
}

function play(video) {
  // If the browser refuses, or a new source cuts in, the play button is still there.
  video.play().catch(() => {});
  if (video.readyState > 0) hold(video);
}

// Until it can go where it was sent, it would only say the wrong words.
function hold(video) {
  if (!waitingSeeks.has(video) || video.paused) return;
  waitingSeeks.get(video).resumes = true;
  video.pause();
}

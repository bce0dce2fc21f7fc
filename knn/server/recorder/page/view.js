// Shows the session. Nothing here changes it.
export const byId = (id) => document.getElementById(id);
const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
const FLOOR = -60, QUIET = -30, LOUD = -0.5; // decibels

export function show(session, goTo) {
  const { lesson, sentences, sentence, phase, microphone } = session;
  const { scene, number } = sentence, left = sentences.filter((each) => !each.isRead).length;
  const isBusy = phase === "recording" || phase === "saving";
  document.body.dataset.phase = phase;
  byId("prompt").hidden = session.isInvalid;
  write({
    title: lesson.title,
    remaining: left ? `${left} of ${sentences.length} left to read` : `All ${sentences.length} are read`,
    place: `${scene.title} · ${number + 1} of ${scene.sentences.length}`,
    before: scene.sentences[number - 1]?.text ?? "",
    sentence: sentence.text,
    hint: sentence.hint,
    after: scene.sentences[number + 1]?.text ?? "",
    kept: `${microphone ? `Microphone: ${microphone.name}. ` : ""}Every attempt is kept in ${lesson.folder}, and none leaves this computer.`,
  });
  Object.assign(byId("progress"), { max: sentences.length, value: sentences.length - left });
  const [tone, status] = describe(session, left);
  write({ status });
  byId("status").dataset.tone = tone;

  const label = { recording: "Stop", saving: "Saving…", review: left ? "Record the next" : "Finish" }[phase];
  byId("record").firstChild.textContent = label ?? (microphone ? "Record" : "Turn on the microphone");
  byId("record").disabled = phase === "saving";
  byId("again").hidden = phase !== "review";
  byId("approve").hidden = isBusy || session.isInvalid || !sentence.isArguable;
  byId("play").disabled = isBusy || !sentence.file;
  byId("previous").disabled = isBusy || sentence === sentences[0];
  byId("next").disabled = isBusy || sentence === sentences.at(-1);
  byId("unread").disabled = isBusy || !left;
  showPicture(sentence);
  showList(session, goTo);
}

/** Only what has changed, or a screen reader would say it all again. */
function write(texts) {
  for (const [id, text] of Object.entries(texts)) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }
}

function describe({ sentence, phase, microphone, isInvalid, changedKey }, left) {
  if (phase === "recording") return ["live", "Recording. Read the sentence, then press Space."];
  if (phase === "saving") return ["", "Saving it, and checking the words…"];
  if (isInvalid) return ["doubt", "The lesson has an error. Fix it and save, and the sentences will return."];
  if (changedKey === sentence.key && !sentence.isRead) return ["doubt", "This sentence has changed, because the lesson was edited. Press Space, and read the new words."];
  if (phase === "review") return ["good", "Good: that is saved. Listen, or press Space to go straight on."];
  if (sentence.objection) {
    const choices = `Space reads it again${sentence.isArguable ? "; or listen with P and, if every word is right, keep it with K" : ""}.`;
    return ["doubt", `${sentence.isRead ? "Your earlier reading stands" : sentence.isNumberQuery ? "Check the number" : "Not accepted"}. ${sentence.objection} ${choices}`];
  }
  if (!left) return ["good", "Every sentence is read. Stop the record command with Ctrl-C, and render the lesson."];
  if (sentence.isRead) return ["good", "This one is read. P plays it, and Space reads it again."];
  return ["", microphone ? "Press Space, read the sentence, and press Space again." : "Press Space, and let the browser use your microphone."];
}

async function showPicture({ scene, number }) {
  const picture = byId("picture"), caption = picture.nextSibling;
  const address = `pictures/${encodeURIComponent(scene.name)}/${scene.version}/${number}`;
  if (picture.dataset.wanted === address) return;
  picture.dataset.wanted = address;
  for (;;) {
    const reply = await fetch(address).catch(() => null), image = reply?.status === 200 && await reply.blob();
    if (picture.dataset.wanted !== address) return;
    picture.hidden = !image;
    if (image) {
      URL.revokeObjectURL(picture.src);
      picture.src = URL.createObjectURL(image);
    }
    const isComing = reply?.status === 202;
    caption.textContent = isComing ? "Drawing the picture. You need not wait." : image ? "" : "There is no picture.";
    if (!isComing) return;
    await new Promise((resume) => setTimeout(resume, 400));
  }
}

function showList({ lesson, sentence: current }, goTo) {
  const hadFocus = byId("list").contains(document.activeElement);
  byId("list").replaceChildren(...lesson.scenes.map(({ title, sentences }) => {
    const count = `${sentences.filter((each) => each.isRead).length} of ${sentences.length}`;
    const rows = sentences.map((each) => element("li", {}, element("button", {
      className: each.isRead ? "read" : each.objection ? "refused" : "",
      ariaCurrent: each === current,
      tabIndex: each === current ? 0 : -1,
      title: each.text,
      onclick: () => goTo(each),
    }, each.text)));
    return element("li", {}, element("h2", {}, title, element("span", {}, count)), element("ol", {}, ...rows));
  }));
  const row = byId("list").querySelector('[aria-current="true"]'), pane = row.closest("nav");
  if (hadFocus) row.focus({ preventScroll: true });
  // Not scrollIntoView, which in a narrow window would scroll the sentence out of sight.
  const offset = row.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  if (offset < 0 || offset > pane.clientHeight - 3 * row.offsetHeight) pane.scrollTop += offset - pane.clientHeight / 3;
}

export function showProblem(text = "", unsaved = null) {
  const [words, link] = byId("problem").children;
  byId("problem").hidden = !text;
  words.textContent = text;
  link.hidden = !unsaved;
  if (unsaved) Object.assign(link, { href: URL.createObjectURL(unsaved), download: "attempt.wav" });
}

/** The bar falls back slowly, and the words go by the loudest moment of the last two seconds. */
export function followLevel(session) {
  let bar = FLOOR, recent = [];
  setInterval(() => {
    const level = Math.max(FLOOR, session.microphone?.level() ?? FLOOR);
    bar = Math.max(level, bar - 2);
    recent = [...recent.slice(-40), level];
    const loudest = Math.max(...recent);
    byId("level").ariaValueNow = Math.round(Math.min(0, bar));
    byId("level").style.setProperty("--level", `${100 * (1 - bar / FLOOR)}%`);
    const loudness = loudest > LOUD ? "Too loud" : loudest > QUIET ? "A good level" : "Quiet";
    write({ loudness: session.microphone ? loudness : "Microphone off" });
  }, 50);
}

// Each video starts on the picture that ends the one before. So a slide at rest is the next video,
// not yet played: a click has only to start it, nothing ever seeks, and the picture is right even
// if a slow computer dropped the last frames of the move.

const byId = (id) => document.getElementById(id);
const slides = [...document.querySelectorAll("template.slide")];
const sources = [...document.querySelectorAll("[data-video]")]; // one more, for the last rest
const unplayed = new Map(); // by their places among the sources
let waiting = new AbortController();

const videos = () => [...byId("stage").querySelectorAll("video")];

function unplayedVideo(place) {
  if (!unplayed.has(place)) {
    const encoded = sources[place].dataset.video.split(",")[1];
    const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
    const video = Object.assign(document.createElement("video"), {
      muted: true,
      playsInline: true,
      preload: "auto",
      disablePictureInPicture: true,
      src: URL.createObjectURL(new Blob([bytes], { type: "video/mp4" })),
      onerror: () => { byId("trouble").hidden = false; },
    });
    video.setAttribute("aria-hidden", "true");
    byId("stage").append(video);
    unplayed.set(place, video);
  }
  return unplayed.get(place);
}

// A browser has only so many decoders.
function keepOnlyNear(place) {
  for (const other of unplayed.keys()) if (Math.abs(other - place) > 1) unplayed.delete(other);
  for (const video of videos()) {
    video.pause();
    if (video.matches(".shown") || [...unplayed.values()].includes(video)) continue;
    URL.revokeObjectURL(video.src);
    video.removeAttribute("src");
    video.load();
    video.remove();
  }
}

function reveal(video, slide) {
  for (const each of videos()) {
    // The old picture stays underneath, as a browser may paint the new one a frame late.
    each.classList.toggle("under", each !== video && each.matches(".shown"));
    each.classList.toggle("shown", each === video);
    each.setAttribute("aria-hidden", each !== video);
  }
  const words = slide.content.querySelector("strong").textContent.trim();
  video.setAttribute("aria-label", words || slide.dataset.title);
  byId("trouble").hidden = true;
}

// Plays a slide's move and then rests, or else only rests.
function present(index, plays) {
  waiting.abort();
  waiting = new AbortController();
  const { signal } = waiting;
  const place = plays ? index : index + 1;
  keepOnlyNear(place);
  const video = unplayedVideo(place);
  const when = (event, act) => video.addEventListener(event, act, { once: true, signal });
  const rest = () => signal.aborted || present(index, false);
  const show = () => {
    reveal(video, slides[index]);
    byId("stage").setAttribute("aria-busy", plays);
    if (plays) unplayedVideo(place + 1);
  };
  byId("stage").setAttribute("aria-busy", true);
  if (video.readyState >= video.HAVE_CURRENT_DATA) show();
  else when("loadeddata", show);
  if (plays) {
    unplayed.delete(place);
    when("ended", rest);
    video.play().catch(rest); // a browser that is saving power may refuse
  }
}

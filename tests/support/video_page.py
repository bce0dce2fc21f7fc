"""Browser actions and assertions for any page that contains a video."""

from io import BytesIO

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.support.sample_video import GREEN

PLAY_AT = """async (video, seconds) => {
  const waitUntil = async (description, predicate) => {
    for (let attempt = 0; !predicate(); attempt++) {
      if (attempt > 400) throw new Error(`The video never ${description}.`);
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  };
  const isSeekable = () => video.seekable.length && video.seekable.end(0) > seconds;
  await waitUntil("became seekable", isSeekable);
  video.currentTime = seconds;
  await video.play();
  await waitUntil("played", () => !video.seeking && video.currentTime > seconds + 0.1);
  video.pause();
  const frames = video.getVideoPlaybackQuality().totalVideoFrames;
  const playbackStart = video.played.start(video.played.length - 1);
  video.currentTime = seconds;
  const showing = () => [...video.textTracks].filter((track) => track.mode === "showing");
  await waitUntil("showed a caption", () => !video.seeking && showing()[0]?.activeCues?.length);
  const cues = showing().flatMap((track) => [...track.activeCues]);
  return {
    frames, playbackStart, muted: video.muted,
    captions: cues.map((cue) => cue.getCueAsHTML().textContent),
  };
}"""


PLAY_BETWEEN = """async (video, [start, end]) => {
  const sleep = () => new Promise((resolve) => setTimeout(resolve, 5));
  while (video.readyState === 0) await sleep();
  video.currentTime = start;
  await video.play();
  while (video.currentTime < end && !video.ended) {
    video.playbackRate = end - video.currentTime > 4 ? 16 : 4; // so as not to overshoot
    await sleep();
  }
  video.playbackRate = 0; // still playing, as far as the page can tell
  video.dispatchEvent(new Event("timeupdate"));
}"""


def play_between(video, start, end):
    """Play fast from `start` to `end` seconds, then freeze without firing a pause event."""
    video.evaluate(PLAY_BETWEEN, [start, end])


def measure_visible_fraction(page, video):
    """Return the fraction of the sample video's height that is unobscured in a screenshot."""
    pixels = np.asarray(Image.open(BytesIO(page.screenshot())).convert("RGB")).astype(int)
    # The player's controls darken the frame, so compare hue instead of brightness.
    is_green = (pixels[..., 1] > GREEN[1] / 8) & (pixels[..., 1] > 3 * pixels[..., ::2].max(axis=2))
    return is_green.any(axis=1).sum() / video.bounding_box()["height"]


def assert_plays_with_captions(video, metadata, caption=None):
    """Seek to `caption` (by default a late one), play, and assert that it is shown once."""
    caption = caption or metadata.captions[-2]
    midpoint = (caption.start + caption.end) / 2
    playback = video.evaluate(PLAY_AT, midpoint)
    assert playback["captions"] == [caption.text]
    assert abs(playback["playbackStart"] - midpoint) < 0.1
    assert playback["frames"] > 0
    assert not playback["muted"]


def assert_instrument_works(frame, facts):
    k = facts.stops[0]
    expect(frame.locator("#k-value")).to_have_text("1")
    frame.locator("#k").fill(str(k))
    expect(frame.locator("#new-count")).to_have_text(str(facts.new.mistakes[k]))


def assert_embed_works(embed, source):
    assert_plays_with_captions(embed.locator("video"), source.video)
    embed.locator("iframe").scroll_into_view_if_needed()
    assert_instrument_works(embed.frame_locator("iframe"), source.lesson.facts)


def answer_quiz(page, answers, start=0):
    """Answer the questions from index `start`, correctly where `answers` has True."""
    for index, is_correct in enumerate(answers, start):
        question = page.locator("#quiz form").nth(index)
        choice = "input[data-right]" if is_correct else "input:not([data-right])"
        for control in (question.locator(choice).first, question.locator("button")):
            control.dispatch_event("click")

// Keeps the student's work for as long as this tab is open, so the next student starts afresh.

const key = `knn-work ${location.pathname}`;

try {
  const kept = Object.fromEntries(new URLSearchParams(sessionStorage.getItem(key) ?? ""));
  document.addEventListener("work-changed", ({ detail }) => {
    sessionStorage.setItem(key, new URLSearchParams(detail));
  });
  document.dispatchEvent(new CustomEvent("work-restore", { detail: kept }));
  // A page in the back/forward cache misses later changes, and would overwrite them.
  let storedAtPageHide;
  addEventListener("pagehide", () => (storedAtPageHide = sessionStorage.getItem(key)));
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted && sessionStorage.getItem(key) !== storedAtPageHide) location.reload();
  });
} catch {
  // A browser may deny storage to a frame from another host. The page works without it.
}

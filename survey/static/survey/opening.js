// What happens when the browser itself opens a page, as opposed to one that comes in place.

import { canKeep, followVisit, isAnothersVisit } from "./tab.js";

const first = document.querySelector("main");
followVisit(first, performance.getEntriesByType("navigation")[0]?.type === "back_forward");

// A frame may be taller than the window. Only the consent page has no heading to bring into sight.
if (self !== top && first.querySelector("h1[tabindex]")) first.scrollIntoView();

// Back can bring a page out of the browser's memory as it was left, with answers since saved.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  const main = document.querySelector("main");
  if (main.dataset.tab === "working" && canKeep() && !isAnothersVisit()) location.reload();
  else followVisit(main, true);
});

// Without storage, the consent page's own address remembers who answered it.
const nonce = first.querySelector("[name=nonce]");
if (nonce && first.dataset.anonymous && !canKeep()) {
  nonce.form.addEventListener("submit", () => history.replaceState(null, "", `?nonce=${nonce.value}`));
}

// The pages work without this script. It submits in place, so that a dropped connection leaves
// the answers on the screen, and improves each page that comes. A response kind's own script
// listens for "survey:page" and "survey:sending".

import { watchProblems } from "./problems.js";
import { followVisit, keepDraft, restoreDraft } from "./tab.js";

const TIMEOUT_MS = 30000;
const THANKS_MS = 2000;

// Noted for the researcher, for each page until it is saved.
let seen = { step: null, away: 0, scripted: false };
addEventListener("blur", () => seen.away++);

// Someone who scrolls may go on with the arrow keys, which must then not change an answer.
addEventListener("wheel", () => {
  document.activeElement?.closest(".line, .options")?.focus({ preventScroll: true });
});

async function submit(event) {
  event.preventDefault();
  const form = event.target;
  if (form.getAttribute("aria-busy") === "true") return;
  const warning = form.querySelector("[data-not-saved]");
  const body = new URLSearchParams(new FormData(form));
  form.dispatchEvent(new CustomEvent("survey:sending", { bubbles: true, detail: seen }));
  body.set("away", seen.away);
  body.set("scripted", seen.scripted || navigator.webdriver ? 1 : 0);
  warning.hidden = true;
  setBusy(form, true);
  try {
    const response = await fetch(location.href, {
      method: "POST",
      body,
      headers: { "X-In-Place": "1" },
      signal: AbortSignal.timeout?.(TIMEOUT_MS),
    });
    showPage(new DOMParser().parseFromString(await response.text(), "text/html"));
  } catch {
    setBusy(form, false);
    warning.hidden = false;
    warning.closest(".sending").scrollIntoView({ block: "nearest" });
  }
}

// While answers are on their way, the screen goes on showing exactly those.
function setBusy(form, isBusy) {
  form.setAttribute("aria-busy", isBusy);
  form.querySelector(".sending button").focus({ preventScroll: true });
  form.querySelector(".answers")?.toggleAttribute("inert", isBusy);
}

function showPage(page) {
  const main = page.querySelector("main#survey");
  // Anything but a page of ours, such as a proxy's error, leaves this one as it is.
  if (!main) throw new Error("unexpected answer");
  document.title = page.title;
  document.querySelector("main").replaceWith(main);
  followVisit(main, false);
  enhance(main);
  main.scrollIntoView(); // Unlike scrollTo, this also scrolls the page around a frame.
  main.querySelector("[tabindex='-1']").focus({ preventScroll: true });
  const wayBack = main.querySelector("a[data-automatic]");
  if (wayBack) setTimeout(() => wayBack.click(), THANKS_MS);
}

function enhance(main) {
  const form = main.querySelector("form[data-in-place]");
  if (!form) return;
  const step = form.elements.step.value;
  if (step !== seen.step) seen = { step, away: 0, scripted: false };
  const isKept = main.dataset.tab === "working"; // A preview is not.
  if (isKept) seen = restoreDraft(form) ?? seen;
  form.classList.add("sliding");
  form.dispatchEvent(new CustomEvent("survey:page", { bubbles: true }));
  form.querySelectorAll(".word").forEach(hyphenate);
  watchProblems(form);
  form.addEventListener("input", (event) => {
    seen.scripted ||= event.target.type === "range" && !event.isTrusted;
    if (isKept) keepDraft(form, seen);
  });
  form.addEventListener("click", (event) => {
    seen.scripted ||= event.target.type === "radio" && !event.isTrusted;
    // After a press, the keys for scrolling must scroll, and not move on to the next button.
    const options = event.detail && event.target.closest(".options");
    if (options) setTimeout(() => options.focus({ preventScroll: true }));
  });
  form.addEventListener("submit", submit);
}

// For a word wider than the page, where the browser has no dictionary to hyphenate it by.
function hyphenate(word) {
  word.style.overflowWrap = "normal";
  if (word.scrollWidth > word.clientWidth + 1) {
    word.textContent = word.textContent.replace(/..(?=...)/g, "$&\u00ad");
  }
  word.style.overflowWrap = "";
}

enhance(document.querySelector("main"));

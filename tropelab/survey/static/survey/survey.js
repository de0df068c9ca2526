// The pages work without this script. It turns number fields into sliders, and submits in
// place, so that a dropped connection leaves the answers on the screen.
"use strict";

const THUMB_PX = 28;
const TIMEOUT_MS = 30000;

// Noted for the researcher, for each page until it is saved.
const seen = { step: null, away: 0, scripted: false };
addEventListener("blur", () => seen.away++);

function makeSlider(field) {
  const range = Object.assign(document.createElement("input"), { type: "range", id: field.id });
  const shown = Object.assign(document.createElement("span"), { className: "value" });
  shown.setAttribute("aria-hidden", "true");
  range.setAttribute("aria-describedby", field.getAttribute("aria-describedby"));

  // The field holds the answer. It stays empty until the person chooses a value.
  const choose = (value = range.value) => {
    range.value = value;
    field.value = shown.textContent = range.value;
    range.className = "";
    range.removeAttribute("aria-invalid");
    range.removeAttribute("aria-valuetext");
    field.parentNode.querySelector(".problem")?.remove();
  };
  const clear = () => {
    range.value = 50;
    field.value = shown.textContent = "";
    range.className = "unset";
    range.setAttribute("aria-valuetext", field.form.dataset.unrated);
  };
  range.addEventListener("input", (event) => {
    seen.scripted ||= !event.isTrusted;
    choose();
  });
  range.addEventListener("keydown", (event) => {
    if (event.key === " ") {
      event.preventDefault();
      choose();
    }
  });
  // No input event follows a click on the hidden thumb, or on the track in Safari on iOS.
  let valueAtPress = null;
  range.addEventListener("pointerdown", () => (valueAtPress = field.value));
  range.addEventListener("click", (event) => {
    if (valueAtPress === field.value) {
      seen.scripted ||= !event.isTrusted;
      const box = range.getBoundingClientRect();
      const share = (event.clientX - box.left - THUMB_PX / 2) / (box.width - THUMB_PX);
      choose(Math.round(100 * (range.matches(":dir(rtl)") ? 1 - share : share)));
    }
    valueAtPress = null;
  });

  // A finger that lands on a slider and then scrolls the page has not answered.
  range.addEventListener("pointercancel", () => {
    if (valueAtPress) choose(valueAtPress);
    else if (valueAtPress === "") clear();
    valueAtPress = null;
  });

  const problem = field.parentNode.querySelector(".problem");
  if (field.checkValidity()) choose(field.value);
  else clear();
  if (problem) {
    field.parentNode.append(problem);
    range.setAttribute("aria-invalid", "true");
  }
  field.removeAttribute("id");
  field.hidden = true;
  field.after(shown, range);
}

async function submit(event) {
  event.preventDefault();
  const form = event.target;
  if (form.hasAttribute("aria-busy")) return;
  const warning = form.querySelector("[data-not-saved]");
  form.setAttribute("aria-busy", "true");
  warning.hidden = true;
  const body = new URLSearchParams(new FormData(form));
  // A value that no slider shows was put into its field by something other than a person.
  const planted = [...form.querySelectorAll(".slider")].some(
    (row) => row.querySelector("[name]").value !== row.querySelector(".value").textContent,
  );
  body.set("away", seen.away);
  body.set("scripted", seen.scripted || planted || navigator.webdriver ? 1 : 0);
  try {
    const response = await fetch(location.href, {
      method: "POST",
      body,
      headers: { "X-In-Place": "1" },
      signal: AbortSignal.timeout?.(TIMEOUT_MS),
    });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    // Anything but a page of ours, such as a proxy's error, leaves this one as it is.
    const main = page.querySelector("main#survey");
    if (!main) throw new Error(`unexpected answer ${response.status}`);
    document.title = page.title;
    document.querySelector("main").replaceWith(main);
    enhance();
    scrollTo(0, 0);
    main.querySelector("[tabindex='-1']").focus({ preventScroll: true });
  } catch {
    form.removeAttribute("aria-busy");
    warning.hidden = false;
  }
}

function enhance() {
  const form = document.querySelector("form[data-in-place]");
  if (!form) return;
  const step = form.elements.step.value;
  if (step !== seen.step) Object.assign(seen, { step, away: 0, scripted: false });
  form.classList.add("sliding");
  form.querySelectorAll(".slider input").forEach(makeSlider);
  form.addEventListener("submit", submit);
}

enhance();

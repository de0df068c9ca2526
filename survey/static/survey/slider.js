// Turns a number field into a slider. The hidden field holds the answer, and is empty until the
// person chooses one. Keys and screen readers work the browser's own range. Pointers are followed
// here instead, because browsers move a range for presses that are no answer.

const THUMB_PX = 28;
const SLOP_PX = 8; // A finger may stray this far and still be tapping.
const SCROLL_PX = 48; // One that goes this far up or down, and less far across, meant to scroll.

addEventListener("survey:page", (event) => {
  event.target.querySelectorAll(".slider input").forEach(makeSlider);
});

// A value that no slider shows was put into its field by something other than a person.
addEventListener("survey:sending", (event) => {
  event.detail.scripted ||= [...event.target.querySelectorAll(".slider")].some(
    (row) => row.querySelector("[name]").value !== row.querySelector(".value").textContent,
  );
});

function makeSlider(field) {
  const range = Object.assign(document.createElement("input"), { type: "range", id: field.id });
  const shown = Object.assign(document.createElement("span"), { className: "value" });
  const line = Object.assign(document.createElement("div"), { className: "line", tabIndex: -1 });
  shown.setAttribute("aria-hidden", "true");
  for (const name of ["aria-describedby", "aria-invalid"]) {
    if (field.hasAttribute(name)) range.setAttribute(name, field.getAttribute(name));
  }

  function show(value) {
    const isSet = value !== "";
    range.value = isSet ? value : 50;
    field.value = shown.textContent = isSet ? range.value : "";
    range.classList.toggle("unset", !isSet);
    if (isSet) range.removeAttribute("aria-valuetext");
    else range.setAttribute("aria-valuetext", field.form.dataset.unrated);
  }

  function choose(value) {
    show(range.closest("[inert]") ? field.value : value);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const given = field.valueAsNumber;
  show(Number.isInteger(given) && given >= 0 && given <= 100 ? given : "");
  field.labels[0].addEventListener("click", (event) => event.preventDefault());
  field.removeAttribute("id");
  field.hidden = true;
  line.append(range);
  field.after(shown, line);
  const slider = { field, range, line, choose };
  followKeys(slider);
  followPointers(slider);
}

// After a press or a turn of the wheel the focus is on the line around the range, where the keys
// for scrolling scroll. Only Left and Right adjust from there.
function followKeys({ field, range, line, choose }) {
  line.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.target === range && event.key === " ") choose(range.value);
    else if (event.target === line && step && field.value) {
      choose(range.valueAsNumber + (isRightToLeft(range) ? -step : step));
    } else return;
    event.preventDefault();
  });
}

function followPointers({ field, range, line, choose }) {
  let press = null;
  let isTouched = false;

  // Where the pointer is, less where it took hold of the thumb.
  function valueAt(event) {
    const box = range.getBoundingClientRect();
    const share = (event.clientX - box.left - THUMB_PX / 2) / (box.width - THUMB_PX);
    return 100 * (isRightToLeft(range) ? 1 - share : share) - (press?.grip ?? 0);
  }

  function cancel() {
    if (press?.isSliding) choose(press.before);
    press = null;
  }

  // A second finger, wherever it lands, has come to zoom.
  document.querySelector("main").addEventListener("pointerdown", cancel, { capture: true });
  range.addEventListener("pointerdown", (event) => {
    const box = range.getBoundingClientRect();
    // A phone also sends a slider the touches that are merely near it.
    const isInside = event.clientY >= box.top && event.clientY <= box.bottom;
    if (event.button || !event.isPrimary || !event.isTrusted || !isInside) return;
    const offset = valueAt(event) - range.valueAsNumber;
    const thumbReach = (100 * (THUMB_PX / 2)) / (box.width - THUMB_PX);
    const isOnThumb = field.value && Math.abs(offset) <= thumbReach;
    press = {
      x: event.clientX,
      y: event.clientY,
      before: field.value,
      grip: isOnThumb ? offset : 0,
      maySlide: isOnThumb || visualViewport.scale < 1.05, // On a zoomed page, fingers pan sideways.
      isSliding: event.pointerType === "mouse", // A finger may yet turn out to be scrolling.
    };
    range.setPointerCapture(event.pointerId);
    line.focus({ preventScroll: true });
    if (press.isSliding) choose(Math.round(valueAt(event)));
  });
  range.addEventListener("pointermove", (event) => {
    if (!press) return;
    const across = Math.abs(event.clientX - press.x);
    const along = Math.abs(event.clientY - press.y);
    if (event.pointerType !== "mouse") {
      const isAcross = across > Math.max(SLOP_PX, along);
      if (along > Math.max(SCROLL_PX, across) || (isAcross && !press.maySlide)) return cancel();
      press.isSliding ||= isAcross;
    }
    if (press.isSliding) choose(Math.round(valueAt(event)));
  });
  range.addEventListener("pointerup", (event) => {
    if (press && (press.isSliding || Math.abs(event.clientY - press.y) <= 2 * SLOP_PX)) {
      choose(Math.round(valueAt(event)));
    }
    press = null;
  });
  range.addEventListener("pointercancel", cancel);

  // The browser's own dragging can be prevented for a mouse. For a finger it has to be undone.
  range.addEventListener("mousedown", (event) => event.preventDefault());
  range.addEventListener("input", () => choose(isTouched ? field.value : range.value));
  range.addEventListener("touchstart", (event) => {
    isTouched = true;
    if (!event.cancelable) cancel(); // This touch only stops a page that is still rolling.
  });
  for (const end of ["touchend", "touchcancel"]) {
    range.addEventListener(end, (event) => {
      setTimeout(() => (isTouched = Boolean(press) || event.targetTouches.length > 0));
    });
  }
}

function isRightToLeft(element) {
  return getComputedStyle(element).direction === "rtl";
}

// The box of problems leads to each answer, and drops it once the browser finds it valid.

const SETTLE_MS = 500; // As in the style sheet.

export function watchProblems(form) {
  for (const link of form.querySelectorAll(".problems li a")) {
    const control = form.querySelector(link.hash);
    const answer = control.closest(".answer");
    link.addEventListener("click", (event) => {
      event.preventDefault();
      // Only someone at the keyboard is put on the control, where keys change the answer.
      answer.tabIndex = -1;
      (event.detail ? answer : control).focus({ preventScroll: true });
      answer.scrollIntoView();
    });
    answer.addEventListener("input", () => {
      if (link.isConnected && isAnswered(answer)) {
        withoutMoving(control, () => drop(link, answer));
      }
    });
  }
}

// A practice item's expected answer is known to the server alone, so its problem stays.
function isAnswered(answer) {
  const chosen = [...answer.querySelectorAll(":checked")].map((control) => control.value);
  const hasRepeats = "distinct" in answer.dataset && new Set(chosen).size < chosen.length;
  return !("judged" in answer.dataset || hasRepeats || answer.querySelector("[name]:invalid"));
}

function drop(link, answer) {
  const box = link.closest(".problems");
  const problem = answer.querySelector(".problem");
  box.removeAttribute("role"); // Or a screen reader would read out the rest each time.
  link.parentNode.remove();
  if (!box.querySelector("li")) box.remove();
  problem.style.height = `${problem.offsetHeight}px`; // The answers below it stay where they are.
  problem.textContent = "";
  for (const each of answer.querySelectorAll("[aria-invalid]")) each.removeAttribute("aria-invalid");
}

// Keeps the control under the finger. Where it must move, a second tap is kept from another.
function withoutMoving(control, change) {
  const top = control.getBoundingClientRect().top;
  const shift = () => control.getBoundingClientRect().top - top;
  change();
  scrollBy(0, shift());
  if (Math.abs(shift()) > 2) {
    control.closest("main").animate({ pointerEvents: ["none", "none"] }, SETTLE_MS);
  }
}

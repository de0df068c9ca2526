// The pages work without this script. It keeps #live current, copies text, and hides the
// fields of recruiters that are not chosen.
"use strict";

const EVERY_MS = 2000;
let lastSeen = null;

async function refresh() {
  const live = document.querySelector("#live[data-live]");
  if (!live) return;
  // Replacing the region would take away a selection, the keyboard's place or a tick.
  const inUse =
    live.querySelector(":focus-visible, :checked:not([checked])") || !getSelection().isCollapsed;
  if (!document.hidden && !inUse) {
    try {
      const text = await (await fetch(location.href)).text();
      const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("#live");
      if (fresh && fresh.textContent !== lastSeen) {
        const offsets = [...live.querySelectorAll(".scroll")].map((box) => box.scrollTop);
        lastSeen = fresh.textContent;
        live.replaceWith(fresh);
        fresh.querySelectorAll(".scroll").forEach((box, n) => (box.scrollTop = offsets[n] ?? 0));
      }
    } catch {
      // The server is away. The next try may find it back.
    }
  }
  setTimeout(refresh, EVERY_MS);
}
setTimeout(refresh, EVERY_MS / 2);

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const field = document.getElementById(button.dataset.copy);
    field.select();
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  });
}

// A new study that brings candidates and no items of its own is not for the metaphor models.
document.querySelector("#new-study [name=candidate_file]")?.addEventListener("change", (event) => {
  const { pasted, item_file, models } = event.target.form.elements;
  if (!pasted.value && !item_file.value) models.forEach((box) => (box.checked = false));
});

function showRecruiterFields() {
  const chosen = document.querySelector("[name=recruiter__name]:checked")?.value;
  for (const field of document.querySelectorAll("[data-recruiters]")) {
    field.closest(".field").hidden = !field.dataset.recruiters.split(" ").includes(chosen);
  }
}
addEventListener("change", showRecruiterFields);
showRecruiterFields();

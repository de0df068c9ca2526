// The pages work without scripts. This one copies text, and hides the fields of recruiters and
// kinds of answer that are not chosen.
"use strict";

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

// Such a field is for some values (`data-is`) of another (`data-for`).
function showChosenFields() {
  for (const field of document.querySelectorAll("[data-for]")) {
    const isUsed = field.dataset.is.split(" ").includes(field.form.elements[field.dataset.for].value);
    field.closest(".field").hidden = !(isUsed || field.hasAttribute("aria-invalid"));
  }
}
addEventListener("change", showChosenFields);
showChosenFields();

// Asks before a page is left with edits that are not being saved. Every form that posts is
// watched, unless it is marked data-throwaway. One that the server sent back is data-unsaved.
"use strict";

let sending = null;
let wasSent = false;
let isRenewing = false;

function isEdited(field) {
  if (field.type === "checkbox" || field.type === "radio") {
    return field.checked !== field.defaultChecked;
  }
  if (field.options) {
    const first = [...field.options].findIndex((option) => option.defaultSelected);
    return field.selectedIndex !== Math.max(first, 0);
  }
  if (field.defaultValue === undefined) return false;
  // A one-line field drops the line breaks of the text that it was given.
  const given = field.type === "textarea" ? field.defaultValue : field.defaultValue.replace(/\n/g, "");
  return field.value !== given;
}

function holdsEdits(form) {
  return "unsaved" in form.dataset || [...form.elements].some(isEdited);
}

addEventListener("submit", (event) => {
  sending = event.target;
  wasSent = true;
});
// Back can bring the page out of the browser's memory as it was before its own save.
addEventListener("pageshow", (event) => {
  if (!(event.persisted && wasSent)) return;
  isRenewing = true;
  location.replace(location.pathname + location.search);
});
addEventListener("beforeunload", (event) => {
  if (isRenewing) return;
  const watched = document.querySelectorAll("form[method=post]:not([data-throwaway])");
  if ([...watched].some((form) => form !== sending && holdsEdits(form))) event.preventDefault();
  sending = null;
});

// Keeps #live and the study's heading current while #live is marked data-live, and says when it
// cannot. Only what differs is touched, so ticks, typing, focus and scrolling stay as they are.
"use strict";

const EVERY_MS = 2000;

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  const isTicked = old.checked !== old.defaultChecked;
  if (old.open) fresh.open = true;
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old.type === "checkbox" && !isTicked) old.checked = fresh.checked;
  patchChildren(old, fresh);
}

function patchChildren(old, fresh) {
  // A text is known by the element before it, and an element by its tag, ID and name.
  const kind = (node) =>
    node ? [node.nodeName, node.getAttribute?.("id"), node.getAttribute?.("name")].join() : "";
  const key = (node) => kind(node) + (node.tagName ? "" : kind(node.previousElementSibling));
  const spare = new Map();
  for (const child of old.childNodes) {
    if (!spare.has(key(child))) spare.set(key(child), []);
    spare.get(key(child)).push(child);
  }
  const pairs = [...fresh.childNodes].map((child) => [spare.get(key(child))?.shift(), child]);
  for (const gone of [...spare.values()].flat()) gone.remove();
  let next = old.firstChild;
  for (const [kept, child] of pairs) {
    if (kept) patch(kept, child);
    if (kept === next) next = next.nextSibling;
    else old.insertBefore(kept ?? child, next);
  }
}

// A form's token stays the same for as long as it is valid: it is what tells a second click.
function keepTokens(page) {
  const tokens = "[name=csrfmiddlewaretoken]";
  const own = document.querySelector(tokens).value;
  for (const field of page.querySelectorAll(tokens)) field.value = own;
}

async function update() {
  const response = await fetch(location.href, { headers: { "X-Live": "1" }, redirect: "manual" });
  if (response.type === "opaqueredirect") return "login";
  if (response.status === 404) return "gone";
  if (!response.ok) return "away";
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  keepTokens(page);
  for (const id of ["live", "heading"]) {
    const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (old && fresh) patch(old, fresh);
  }
  return "";
}

async function refresh() {
  if (!document.querySelector("#live[data-live]")) return;
  if (!document.hidden) {
    const obstacle = await update().catch(() => "away");
    document.body.classList.toggle("live", !obstacle);
    for (const note of document.querySelectorAll("#stalled > *")) {
      note.hidden = note.dataset.when !== obstacle;
    }
  }
  setTimeout(refresh, EVERY_MS);
}

document.body.classList.add("live");
setTimeout(refresh, EVERY_MS / 2);

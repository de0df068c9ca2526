// What a browser tab keeps from consent on: the unsaved answers of one page and, on an open link,
// the way to its visit. Where storage is blocked it keeps nothing.

const DRAFT = "tropelab:draft";
const AGAIN = "?again"; // Asks the server to say that this visit is not a new one.

function read(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

function write(key, value) {
  try {
    if (value) sessionStorage.setItem(key, JSON.stringify(value));
    else sessionStorage.removeItem(key);
  } catch {
    // The pages work without it.
  }
}

export function canKeep() {
  try {
    return Boolean(sessionStorage);
  } catch {
    return false;
  }
}

const studyPath = () => location.pathname.replace(/\/v\/[^/]+\/$/, "/");
const visitKey = () => `tropelab:${studyPath()}`;
const pageOf = (form) => location.pathname + form.elements.step.value;
const controlsOf = (form) => [...form.querySelectorAll(".answer [name]")];
const stateOf = (control) => (/radio|checkbox/.test(control.type) ? "checked" : "value");

export function isAnothersVisit() {
  return ![null, location.pathname].includes(read(visitKey()));
}

export function keepDraft(form, seen) {
  const answers = controlsOf(form).map((control) => control[stateOf(control)]);
  write(DRAFT, { page: pageOf(form), answers, seen });
}

// Fills the form from its own draft, and gives what had been seen. Another page's is dropped.
export function restoreDraft(form) {
  const draft = read(DRAFT);
  if (draft?.page !== pageOf(form)) return write(DRAFT, null);
  controlsOf(form).forEach((control, place) => (control[stateOf(control)] = draft.answers[place]));
  return draft.seen;
}

// Does what the server's `data-tab` asks. `isReturn` says that Back or Forward led here.
export function followVisit(main, isReturn) {
  const { tab, anonymous } = main.dataset;
  const visit = read(visitKey());
  const isAgain = location.search === AGAIN;
  if (isAgain) history.replaceState(null, "", location.pathname);
  if (tab === "entrance" && visit) {
    // Someone who opens the link afresh may be the next person at this computer.
    if (!isReturn) write(DRAFT, null);
    location.replace(isReturn ? visit : visit + AGAIN);
  } else if (isReturn && ["working", "finished"].includes(tab) && isAnothersVisit()) {
    location.replace(visit); // Back has led to the visit of the person before.
  } else if (tab === "working" && anonymous) {
    write(visitKey(), location.pathname);
  } else if (tab === "finished") {
    write(DRAFT, null);
  } else if (tab === "gone" && visit === location.pathname) {
    forget();
    if (isAgain) location.replace(studyPath());
  }
  main.querySelector("[data-next-person]")?.addEventListener("click", forget);
}

function forget() {
  write(visitKey(), null);
  write(DRAFT, null);
}

"use strict";

const form = document.querySelector(".questionnaire");
const { study, participant } = form.dataset;
const pages = [...form.querySelectorAll("section")];
const storageKey = `study ${study} ${participant}`;
const byId = (id) => document.getElementById(id);
const inputsOf = (parent) => [...parent.querySelectorAll("input")];
const plain = (text) => text.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
const DOUBLE_TAP = { milliseconds: 500, pixels: 30 };

let state;
let watchedSince = null; // while the current page is in view
let lastClick = null; // with the page that was shown when it came

function load() {
  state = { page: 0, answers: {}, comments: {}, seconds: {} };
  try {
    Object.assign(state, JSON.parse(localStorage.getItem(storageKey)));
  } catch {
    byId("no-storage").hidden = false;
  }
  Object.setPrototypeOf(state.answers, null); // or a question named "constructor" would seem answered
  fillInputs();
  watchedSince = null;
  show();
}

function fillInputs() {
  for (const input of inputsOf(form)) {
    const answer = state.answers[input.name] ?? "";
    if (input.type === "radio") input.checked = input.value === answer;
    else input.value = answer;
  }
  for (const box of form.querySelectorAll("textarea")) box.value = state.comments[box.dataset.page] ?? "";
}

function store() {
  const page = pages[state.page];
  const now = performance.now();
  if (watchedSince !== null && page.matches(".item")) {
    state.seconds[page.id] = (state.seconds[page.id] ?? 0) + (now - watchedSince) / 1000;
  }
  watchedSince = document.hidden ? null : now;
  // An untouched form stores nothing, so that erasing leaves no trace.
  if (!state.page && !Object.keys(state.answers).length) return;
  try {
    localStorage.setItem(storageKey, JSON.stringify(state));
  } catch {
    byId("no-storage").hidden = false;
  }
}

function mayContinue() {
  return !byId("consent") || inputsOf(byId("consent"))[0].checked;
}

function go(number) {
  store();
  state.page = number;
  byId("loaded").hidden = true;
  show();
  store();
  scrollTo(0, 0);
  pages[number].querySelector("h2").focus({ preventScroll: true });
}

function show() {
  const page = pages[state.page];
  for (const each of pages) each.hidden = each !== page;
  document.querySelector("progress").value = state.page;
  byId("back").hidden = state.page === 0;
  byId("next").hidden = page.id === "end";
  byId("next").disabled = page.id === "consent" && !state.answers.consent;
  byId("to-end").hidden = !mayContinue() || state.page >= pages.length - 2;
  byId("resume").hidden = state.page !== 0 && page.id !== "end";
  byId("saved").textContent = "";
  byId("declined").hidden = mayContinue();
  if (page.id === "end") listSkipped();
  offerGroups(page);
  watchedSince ??= document.hidden ? null : performance.now();
}

function chip(text, action) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: text });
  button.addEventListener("click", action);
  return button;
}

function unfinishedPages() {
  return pages.filter((page) => inputsOf(page).some((input) => !state.answers[input.name]));
}

function listSkipped() {
  const skipped = unfinishedPages();
  const title = (page) => (page.matches(".item") ? `Item ${page.id.slice(1)}` : page.querySelector("h2").textContent);
  const links = skipped.map((page) => chip(title(page), () => go(pages.indexOf(page))));
  byId("skipped").hidden = !skipped.length || !mayContinue();
  byId("skipped").querySelector(".chips").replaceChildren(...links);
}

// Under each use, a button for each group that the page has so far. Buttons are kept where they can be, since one
// that is replaced between a press and its release gets no click.
function offerGroups(page) {
  const inputs = [...page.querySelectorAll(".group input")];
  const sizes = new Map();
  for (const name of inputs.map((input) => plain(input.value)).filter(Boolean)) {
    sizes.set(name, (sizes.get(name) ?? 0) + 1);
  }
  for (const input of inputs) {
    const question = input.closest(".group");
    const chips = question.querySelector(".chips") ?? question.appendChild(document.createElement("div"));
    chips.className = "chips";
    const choose = (name) => () => {
      input.value = name;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const old = new Map([...chips.children].map((button) => [button.textContent, button]));
    for (const [name, button] of old) if (!sizes.has(name)) button.remove();
    for (const [name, size] of sizes) {
      const button = old.get(name) ?? chips.appendChild(chip(name, choose(name)));
      button.dataset.size = size;
      button.setAttribute("aria-pressed", name === plain(input.value));
    }
  }
}

function save() {
  store();
  const seconds = Object.entries(state.seconds).map(([page, time]) => [page, Math.round(time * 10) / 10]);
  const given = mayContinue()
    ? { answers: state.answers, comments: state.comments, seconds: Object.fromEntries(seconds) }
    : { answers: { consent: state.answers.consent }, comments: {}, seconds: {} };
  const response = { format: "study-response", schema_version: 1, study, participant, ...given };
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(response, null, 1)], { type: "application/json" }));
  link.download = `${study}-${participant}.json`;
  link.click();
  byId("saved").textContent = `Look for ${link.download} among your downloads, and return that file.`;
}

// Returns what a response file holds, or throws an error whose message is for the participant.
async function readResponse(file) {
  const saved = await file.text().then(JSON.parse).catch(() => null);
  const holds = (table, type) => table instanceof Object && Object.values(table).every((each) => typeof each === type);
  const isWhole = saved && holds(saved.answers, "string") && holds(saved.comments, "string") && holds(saved.seconds, "number");
  if (!isWhole || saved.format !== "study-response" || saved.schema_version !== 1) {
    throw new Error(`${file.name} is not a response file, or is damaged.`);
  }
  if (saved.study !== study) throw new Error(`${file.name} belongs to another study.`);
  if (saved.participant !== participant) {
    throw new Error(`${file.name} belongs to participant ${saved.participant}, and this form to ${participant}.`);
  }
  return saved;
}

// Adds the file's answers to those in the browser. It asks before it replaces one.
async function loadFile(file) {
  const saved = await readResponse(file);
  const given = (table) => Object.entries(table).filter(([, text]) => text);
  const conflicts = ["answers", "comments"].flatMap((part) =>
    given(saved[part]).filter(([name, text]) => state[part][name] && state[part][name] !== text),
  );
  if (conflicts.length && !confirm(`The file differs from this form in ${conflicts.length} of your answers. Use the file's?`)) {
    throw new Error(`${file.name} was not loaded.`);
  }
  for (const part of ["answers", "comments"]) Object.assign(state[part], Object.fromEntries(given(saved[part])));
  for (const [page, time] of Object.entries(saved.seconds)) state.seconds[page] = Math.max(time, state.seconds[page] ?? 0);
  fillInputs();
  const lastAnswered = pages.findLastIndex((page) => inputsOf(page).some((input) => state.answers[input.name]));
  const next = unfinishedPages().find((page) => pages.indexOf(page) >= lastAnswered) ?? pages.at(-1);
  go(mayContinue() ? pages.indexOf(next) : 0);
  return `Loaded your answers from ${file.name}.`;
}

function clear({ target }) {
  const choices = inputsOf(target.closest("fieldset"));
  for (const choice of choices) choice.checked = false;
  state.answers[choices[0].name] = "";
  choices[0].focus(); // the button itself disappears
  store();
  show();
}

// Once a click has turned the page, the rest of a double click would hit whatever now lies under the pointer.
function isRestOfDoubleClick(event) {
  if (!lastClick || lastClick.page === state.page) return false;
  const first = lastClick.event;
  const isNear = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < DOUBLE_TAP.pixels;
  const isSoon = event.timeStamp - first.timeStamp < DOUBLE_TAP.milliseconds;
  return event.detail > 1 || (first.pointerType === "touch" && isNear && isSoon); // not every browser counts taps
}

function guard(event) {
  if (isRestOfDoubleClick(event)) {
    event.preventDefault();
    event.stopPropagation();
  } else if (event.type === "click") lastClick = { event, page: state.page };
}

for (const type of ["mousedown", "click"]) addEventListener(type, guard, { capture: true });
for (const button of form.querySelectorAll(".clear")) button.addEventListener("click", clear);
form.addEventListener("input", ({ target }) => {
  if (target.dataset.page) state.comments[target.dataset.page] = target.value;
  else state.answers[target.name] = target.value.trim();
  store();
  show();
});
const isValid = () => inputsOf(pages[state.page]).every((input) => input.reportValidity());
byId("next").addEventListener("click", () => isValid() && go(mayContinue() ? state.page + 1 : pages.length - 1));
byId("to-end").addEventListener("click", () => isValid() && go(pages.length - 1));
byId("open").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  byId("loaded").textContent = await loadFile(file).catch((error) => error.message);
  byId("loaded").hidden = false;
  target.value = ""; // or choosing the same file again would do nothing
  scrollTo(0, 0);
});
byId("back").addEventListener("click", () => go(mayContinue() ? state.page - 1 : 0));
byId("save").addEventListener("click", save);
byId("erase").addEventListener("click", () => {
  if (!confirm("Erase all of your answers from this browser? A file that you have saved stays.")) return;
  try {
    localStorage.removeItem(storageKey);
  } finally {
    byId("loaded").hidden = true;
    load();
  }
});
document.addEventListener("visibilitychange", store);
addEventListener("pagehide", store);
// The same form in a second tab would otherwise overwrite this one's answers with older ones.
addEventListener("storage", ({ key }) => key === storageKey && load());
load();

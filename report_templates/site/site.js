// Theme

const themeButton = document.querySelector("button.theme");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function nextTheme() {
  const theme = document.documentElement.dataset.theme;
  return theme === "dark" || (theme !== "light" && systemIsDark.matches) ? "light" : "dark";
}

function labelThemeButton() {
  themeButton.title = themeButton.ariaLabel = `Switch to the ${nextTheme()} theme`;
}

themeButton.hidden = false;
labelThemeButton();
systemIsDark.addEventListener("change", labelThemeButton);
themeButton.addEventListener("click", () => {
  const theme = nextTheme();
  // Going back to what the system prefers means following the system again.
  document.documentElement.dataset.theme = (theme === "dark") === systemIsDark.matches ? "auto" : theme;
  labelThemeButton();
  try {
    localStorage.setItem("apimine-theme", document.documentElement.dataset.theme);
  } catch {
    // The choice then lasts for this page only.
  }
});

// Navigation

const tree = document.querySelector(".tree");
const here = tree.querySelector("[aria-current]");
if (here) tree.scrollTop = here.offsetTop - tree.offsetTop - tree.clientHeight / 2;

// Links to patterns

// An anchor is `u-FUNCTION-CALL`. If that call was edited, the link still holds where the function has one pattern.
function followAnchor() {
  const notice = document.getElementById("lost-link");
  const anchor = location.hash.slice(1);
  const [inFunction] = anchor.match(/^u-[0-9a-f]+-/) ?? [];
  const isLost = anchor !== "" && !document.getElementById(anchor) && (inFunction || anchor.startsWith("use-"));
  const others = isLost && inFunction ? [...document.querySelectorAll(`[id^="${inFunction}"]`)] : [];
  const places = new Set(others.map((other) => other.closest(".pattern") ?? other));
  if (places.size === 1) location.replace(`#${others[0].id}`);
  else if (notice) notice.hidden = !isLost;
  document.getElementById(anchor)?.closest("details")?.setAttribute("open", "");
}

followAnchor();
addEventListener("hashchange", followAnchor);

// A long original function opens at its call.
for (const details of document.querySelectorAll("details.original")) {
  details.addEventListener("toggle", () => {
    const box = details.querySelector("pre");
    box.scrollTop = (box.querySelector(".marked")?.offsetTop ?? 0) - box.clientHeight / 2;
  });
}

// Search

const MOST_RESULTS = 20;
const root = document.querySelector(".site").dataset.root;
const searchBox = document.querySelector(".search");
const input = searchBox.querySelector("input");
const panel = searchBox.querySelector(".found");
const results = document.getElementById("results");
const statusLine = panel.querySelector("p");
let pages;
let isLoading = false;
let wantsFirstResult = false; // Enter was pressed while the index was loading
let selected = 0;

// The index is loaded when it is first wanted. After a failure, the next key tries again.
function loadIndex() {
  if (pages || isLoading) return;
  isLoading = true;
  const script = document.createElement("script");
  script.src = `${root}static/search.js`;
  script.onload = script.onerror = () => {
    isLoading = false;
    script.remove();
    pages = window.apimineIndex?.map(([name, path, uses, summary, titles]) => {
      return { name, path, uses, summary, titles, key: name.toLowerCase() };
    });
    if (document.activeElement === input) show();
    if (wantsFirstResult) results.children[0]?.click();
    wantsFirstResult = false;
  };
  document.head.append(script);
}

function search() {
  wantsFirstResult = false;
  loadIndex();
  show();
}

// How well a word fits a qualified name: its end, the start of its last part, of any part, or anywhere.
function fit(word, key) {
  const dotted = `.${key}`;
  if (dotted.endsWith(`.${word}`)) return 8;
  const at = dotted.lastIndexOf(`.${word}`);
  if (at >= 0) return dotted.includes(".", at + word.length + 1) ? 3 : 5;
  return key.includes(word) ? 2 : 0;
}

function match(page, words) {
  const rest = words.filter((word) => !page.key.includes(word));
  const holdsRest = (text) => rest.every((word) => text.toLowerCase().includes(word));
  const score = words.reduce((sum, word) => sum + fit(word, page.key), 0);
  if (holdsRest(page.summary)) return [{ page, score, detail: page.summary, path: page.path }];
  const found = page.titles.find(([title]) => holdsRest(title));
  return found ? [{ page, score, detail: found[0], path: `${page.path}#${found[1]}` }] : [];
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function option({ page, detail, path }, number) {
  const link = Object.assign(document.createElement("a"), { href: root + path, id: `result-${number}`, tabIndex: -1 });
  const cut = page.name.lastIndexOf(".") + 1;
  const name = element("span", page.name.slice(0, cut));
  name.append(element("b", page.name.slice(cut)));
  link.role = "option";
  link.append(name, element("small", `${page.uses.toLocaleString("en")} uses`), element("small", detail.replaceAll("`", "")));
  return link;
}

function show() {
  const words = input.value.toLowerCase().replace(/#|::/g, ".").replace(/\(.*/, "").split(/\s+/).filter(Boolean);
  setOpen(words.length > 0);
  if (!pages) statusLine.textContent = isLoading ? "Loading the index…" : "The index did not load. Press Enter to try again.";
  if (panel.hidden || !pages) return;
  const found = pages.flatMap((page) => match(page, words));
  found.sort((a, b) => b.score - a.score || b.page.uses - a.page.uses);
  results.replaceChildren(...found.slice(0, MOST_RESULTS).map(option));
  statusLine.textContent = `${found.length || "No"} result${found.length === 1 ? "" : "s"}`;
  select(0);
}

function setOpen(isOpen) {
  panel.hidden = !isOpen;
  input.ariaExpanded = isOpen;
}

function select(number) {
  const options = [...results.children];
  selected = (number + options.length) % options.length || 0;
  options.forEach((each, index) => (each.ariaSelected = index === selected));
  input.setAttribute("aria-activedescendant", options[selected]?.id ?? "");
  options[selected]?.scrollIntoView({ block: "nearest" });
}

searchBox.hidden = false;
input.addEventListener("focus", search);
input.addEventListener("input", search);
input.addEventListener("blur", () => {
  wantsFirstResult = false;
  setOpen(false);
});
panel.addEventListener("mousedown", (event) => event.preventDefault()); // or the input's blur hides what is clicked
panel.addEventListener("click", () => input.blur());
input.addEventListener("keydown", (event) => {
  if (event.key === "Escape") input.blur();
  else if (panel.hidden || event.isComposing) return;
  else if (event.key === "ArrowDown") select(selected + 1);
  else if (event.key === "ArrowUp") select(selected - 1);
  else if (event.key === "Enter" && !pages) {
    search();
    wantsFirstResult = true;
  } else if (event.key === "Enter") results.children[selected]?.click();
  else return;
  event.preventDefault();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== input && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    input.focus();
    input.select();
  }
});

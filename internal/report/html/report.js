"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const hosts = all("details.host");
const grid = document.querySelector(".grid");
const rows = [...grid.tBodies[0].rows];
const filters = document.querySelector(".filters");
const dialect = document.querySelector(".dialect");

// Beyond this many hosts, only those that the reader opened are printed whole.
const mostPrinted = 20;

function unfold(host) {
  const folded = host.querySelector("noscript");
  if (folded) {
    // The text is the report's own markup, in which every name is escaped.
    folded.outerHTML = folded.textContent;
  }
  for (const commands of all(".fix li > pre", host)) {
    const block = document.createElement("div");
    const button = document.createElement("button");
    block.className = `commands for-${commands.className}`;
    button.type = "button";
    button.textContent = "Copy";
    button.addEventListener("click", () => copy(commands, button));
    commands.replaceWith(block);
    block.append(commands, button);
  }
}

async function copy(commands, button) {
  try {
    await navigator.clipboard.writeText(commands.textContent);
    button.textContent = "Copied";
  } catch {
    // A page from a plain HTTP server has no clipboard.
    getSelection().selectAllChildren(commands);
    button.textContent = "Press Ctrl+C";
  }
  document.getElementById("announce").textContent = button.textContent;
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function applyFilters() {
  const {words, status, rule, environment, platform} = filters.elements;
  const wanted = words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = verdict => {
    const [itsRule, itsStatus] = verdict.split(":");
    return (!rule.value || rule.value === itsRule) && (!status.value || status.value === itsStatus);
  };
  hosts.forEach((host, i) => {
    const data = host.dataset;
    const shown = (!platform.value || platform.value === data.platform) &&
      (!environment.value || environment.value === data.environment) &&
      wanted.every(word => data.words.includes(word)) && data.verdicts.split(" ").some(fits);
    host.hidden = rows[i].hidden = !shown;
  });
  const shown = rows.filter(row => !row.hidden);
  const chosen = [words, status, rule, environment, platform].map(field => field.value).filter(Boolean);
  document.getElementById("shown").textContent =
    `${shown.length.toLocaleString("en")} of ${hosts.length.toLocaleString("en")} shown` + (chosen.length ? `: ${chosen.join(", ")}` : "");
  if (shown.length) {
    makeTabStop(shown[0].cells[0]);
  }
}

// The grid is one stop for the Tab key, and the arrow keys move within it.
let tabStop;

function makeTabStop(cell) {
  if (tabStop) {
    tabStop.tabIndex = -1;
  }
  tabStop = cell.querySelector("a") || cell;
  tabStop.tabIndex = 0;
}

function moveInGrid(event) {
  const cell = event.target.closest("td, th");
  const shown = rows.filter(row => !row.hidden);
  const row = shown.indexOf(cell?.parentElement);
  const last = grid.rows[0].cells.length - 1;
  const move = {
    ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
    PageUp: [-15, 0], PageDown: [15, 0], Home: [0, -last], End: [0, last],
  }[event.key];
  if (row < 0 || !move || event.altKey) {
    return;
  }
  const within = (index, most) => Math.max(0, Math.min(index, most));
  event.preventDefault();
  makeTabStop(shown[within(row + move[0], shown.length - 1)].cells[within(cell.cellIndex + move[1], last)]);
  tabStop.focus();
}

// reveal opens what an anchor such as #h12-disk-caching names.
function reveal(hash) {
  const host = document.getElementById(hash.slice(1).split("-")[0]);
  if (!hosts.includes(host)) {
    return;
  }
  unfold(host);
  host.hidden = false;
  host.open = true;
  const target = document.getElementById(hash.slice(1)) || host;
  target.scrollIntoView();
  (target === host ? host.querySelector("summary") : target).focus({preventScroll: true});
}

let openedForPrint = [];

function openForPrint() {
  const shown = hosts.filter(host => !host.hidden);
  const printed = shown.length <= mostPrinted ? shown : shown.filter(host => host.open);
  printed.forEach(unfold);
  openedForPrint = [...all(".others"), ...printed, ...printed.flatMap(host => all("details", host))].filter(part => !part.open);
  openedForPrint.forEach(part => (part.open = true));
}

filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", event => {
  event.preventDefault();
  tabStop?.focus();
});
filters.addEventListener("reset", () => setTimeout(applyFilters));
dialect.addEventListener("change", event => (document.body.dataset.dialect = event.target.value));
grid.addEventListener("keydown", moveInGrid);
document.addEventListener("keydown", event => {
  if (event.key === "/" && event.target !== filters.elements.words) {
    event.preventDefault();
    filters.elements.words.focus();
  }
});
document.addEventListener("click", event => {
  const link = event.target.closest("a[href^='#']");
  if (link?.dataset.rule && hosts.length === 1) {
    event.preventDefault();
    reveal(`#${hosts[0].id}-${link.dataset.rule}`);
  } else if (link?.dataset.rule) {
    filters.reset();
    filters.elements.rule.value = link.dataset.rule;
    filters.elements.status.value = link.dataset.status;
    // Where all hosts are of one environment, naming it would only lengthen the caption.
    if (hosts.some(host => host.dataset.environment !== link.dataset.environment)) {
      filters.elements.environment.value = link.dataset.environment;
    }
    applyFilters();
  } else if (link) {
    reveal(link.hash);
  }
});
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("beforeprint", openForPrint);
addEventListener("afterprint", () => openedForPrint.forEach(part => (part.open = false)));

for (const host of hosts) {
  host.addEventListener("toggle", () => host.open && unfold(host));
}
hosts.filter(host => host.open).forEach(unfold);
all("a", grid).forEach(link => (link.tabIndex = -1));
filters.hidden = hosts.length < 2;
dialect.hidden = false;
document.body.dataset.dialect = dialect.querySelector(":checked").value;
applyFilters();
reveal(location.hash);

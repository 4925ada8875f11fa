"use strict";
// Everything from the report reaches the page through `textContent`.
const byId = (id) => document.getElementById(id);
const { files, sites, functions } = JSON.parse(byId("report").textContent);
const MOST_ROWS = 1000;
const hasCounts = sites.some((site) => site.count !== undefined);
const fileIndex = new Map(files.map((file, index) => [file.path, index]));
const state = { file: 0, line: 0, function: 0, kind: null, order: hasCounts ? "count" : "place", descending: hasCounts };

const weight = (site) => (site.removed ? 0 : hasCounts ? site.count : 1);
const grouped = (number) => number.toLocaleString("en-US");
const noun = (kind) => kind.replace("_", " ");
const isChosen = (position) => position !== null && position[0] === state.file && position[1] === state.line;
const positionOf = (site) => (fileIndex.has(site.file) ? [fileIndex.get(site.file), site.line] : null);

function element(tag, className, text, ...children) {
  const made = Object.assign(document.createElement(tag), { className, textContent: text });
  made.append(...children);
  return made;
}

function fill(parent, children) {
  parent.replaceChildren();
  children.forEach((child) => parent.append(child));
}

/** Marks the rows of the chosen line, and scrolls to the first unless the reader is in this pane. */
function highlight(pane, origin) {
  const rows = [...pane.querySelectorAll(".line, tbody tr")];
  rows.forEach((row) => row.classList.toggle("chosen", isChosen(row.position)));
  const first = rows.find((row) => isChosen(row.position));
  if (first && !pane.contains(origin)) pane.scrollTop = first.offsetTop - pane.clientHeight / 3;
}

function choosable(row, position) {
  row.position = position;
  row.onclick = () => position && choose(position, row);
  return row;
}

function wantedSites() {
  const words = byId("filter").value.toLowerCase();
  const text = (site) => `${site.file} ${site.function} ${noun(site.kind)} ${site.reason}`.toLowerCase();
  return sites.filter((site) => (state.kind ?? site.kind) === site.kind && text(site).includes(words));
}

function showSource() {
  const heat = new Map();
  let hottest = 1;
  for (const site of wantedSites()) {
    const key = `${site.file}:${site.line}`;
    heat.set(key, (heat.get(key) ?? 0) + weight(site));
    hottest = Math.max(hottest, heat.get(key));
  }
  const { path, lines } = files[state.file] ?? { lines: [] };
  const row = (text, index) => {
    const amount = heat.get(`${path}:${index + 1}`);
    const margin = element("span", "heat", amount ? grouped(amount) : "");
    if (amount) margin.style.setProperty("--heat", 0.08 + 0.67 * Math.sqrt(amount / hottest));
    const line = element("div", "line", "", margin, element("span", "number", index + 1), element("span", "text", text));
    return choosable(line, [state.file, index + 1]);
  };
  byId("file").value = state.file;
  fill(byId("source"), lines.map(row));
}

const COLUMNS = {
  count: (site) => site.count,
  kind: (site) => site.kind,
  place: (site) => `${site.file}:${String(site.line).padStart(9)}`,
  reason: (site) => site.reason,
};
const columns = Object.keys(COLUMNS).filter((name) => hasCounts || name !== "count");

function siteRow(site) {
  const cells = {
    count: site.removed ? "" : grouped(site.count ?? 0),
    kind: noun(site.kind) + (site.removed ? " (removed)" : ""),
    place: site.file ? `${site.file.split("/").pop()}:${site.line}` : "",
    reason: site.reason,
  };
  const row = element("tr", site.removed ? "removed" : "", "", ...columns.map((name) => element("td", name, cells[name])));
  row.querySelector(".place").append(element("div", "function", site.function));
  row.lastChild.append(...(site.details ?? []).map((detail) => element("div", "detail", detail)));
  if (site.advice) row.lastChild.append(element("div", "advice", `Fix: ${site.advice}`));
  return choosable(row, positionOf(site));
}

function showSites() {
  const heading = (name) => {
    const cell = element("th", name, "", element("button", "", name[0].toUpperCase() + name.slice(1)));
    if (name === state.order) cell.setAttribute("aria-sort", state.descending ? "descending" : "ascending");
    cell.onclick = () => {
      state.descending = name === state.order ? !state.descending : name === "count";
      state.order = name;
      showSites();
    };
    return cell;
  };
  const [key, sign] = [COLUMNS[state.order], state.descending ? -1 : 1];
  const sorted = wantedSites().sort((a, b) => sign * ((key(a) > key(b)) - (key(a) < key(b))));
  fill(byId("sites").tHead.rows[0], columns.map(heading));
  fill(byId("sites").tBodies[0], sorted.slice(0, MOST_ROWS).map(siteRow));
  byId("shown").textContent = `${grouped(Math.min(sorted.length, MOST_ROWS))} of ${grouped(sites.length)}`;
}

function showKinds() {
  const button = (kind) => {
    const total = sites.reduce((sum, site) => sum + (site.kind === kind ? weight(site) : 0), 0);
    const made = element("button", "", `${noun(kind)} `, element("b", "", grouped(total)));
    made.setAttribute("aria-pressed", kind === state.kind);
    made.onclick = () => {
      state.kind = kind === state.kind ? null : kind;
      showAll();
    };
    return made;
  };
  fill(byId("kinds"), [...new Set(sites.map((site) => site.kind))].sort().map(button));
}

/** The function whose `form` has the most code for the positions that `matches` accepts. */
function hostOf(form, matches) {
  const amounts = functions.map((candidate) => candidate[form].filter(([, position]) => matches(position)).length);
  const best = amounts.reduce((best, amount, index) => (amount > amounts[best] ? index : best), 0);
  return amounts[best] > 0 ? best : null;
}

function showFunction() {
  const chosen = functions[state.function];
  if (!chosen) return;
  byId("function").value = state.function;
  const own = new Set(chosen.sil.map(([, position]) => String(position)));
  for (const form of ["sil", "ir", "assembly"]) {
    const isInlined = chosen[form].length === 0;
    const host = isInlined ? functions[hostOf(form, (position) => position && own.has(String(position)))] : chosen;
    if (form !== "sil") byId(`${form}-note`).textContent = !isInlined ? "" : host ? `inlined into ${host.name}` : "none is left";
    const row = ([text, position]) =>
      choosable(element("div", "line", "", element("span", "number", position?.[1] ?? ""), element("span", "text", text)), position);
    fill(byId(form), (host?.[form] ?? []).map(row));
  }
}

function choose([file, line], origin) {
  const changesFile = file !== state.file;
  Object.assign(state, { file, line });
  if (changesFile) showSource();
  const isShown = ["sil", "ir", "assembly"].some((form) => byId(form).contains(origin));
  const host = isShown || functions[state.function]?.sil.some(([, position]) => isChosen(position)) ? null : hostOf("sil", isChosen);
  if (host !== null) {
    state.function = host;
    showFunction();
  }
  document.querySelectorAll("section > div").forEach((pane) => highlight(pane, origin));
}

function showAll() {
  showKinds();
  showSource();
  showSites();
}

fill(byId("file"), files.map((file, index) => new Option(file.path, index)));
fill(byId("function"), functions.map((candidate, index) => new Option(candidate.name, index)));
byId("filter").oninput = showAll;
byId("file").onchange = (event) => choose([Number(event.target.value), 1], null);
byId("function").onchange = (event) => {
  state.function = Number(event.target.value);
  showFunction();
  const first = functions[state.function].sil.find(([, position]) => position);
  choose(first[1], byId("sil"));
};
showAll();
showFunction();
byId("sites").tBodies[0].rows[0]?.click();

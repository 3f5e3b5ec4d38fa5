/**
 * @typedef {"delete" | "change" | "create"} Action
 * @typedef {{action: Action, verb: string, kind: string, name: string, parent: string, application: string, cluster: string, diff: number}} Change
 * @typedef {{action: Action, headline: string, detail: string, members: number[]}} Group
 * @typedef {{tone: Action, label: string, subjects: string, detail: string}} Notice
 * @typedef {{summary: string, tools: string, notices: Notice[], objects: Change[], diffs: string[], groups: Group[]}} Report
 */

// Only this much is ever in the document, so that a fleet of any size stays quick.
const PAGE = 100;
const GRID_SIDE = 60;
const SIGNS = { delete: "−", change: "~", create: "+" };

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Report} */
const report = JSON.parse(part("data").textContent ?? "");
const filter = /** @type {HTMLInputElement} */ (part("filter"));
const changedLines = report.diffs.map((diff) => diff.replace(/^ .*$/gm, "").toLowerCase());

/** The objects of the group or cell that was clicked, or all. */
let chosen = report.objects;
/** @type {Change[]} */
let matching = [];

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children Strings become text, never markup.
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {Change} change
 * @param {string} word
 */
function mentions({ verb, kind, name, parent, application, cluster, diff }, word) {
  const names = [verb, kind, name, parent, application, cluster].join("\n").toLowerCase();
  return names.includes(word) || changedLines[diff].includes(word);
}

/**
 * @param {() => Change[]} changes
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function chooser(changes, className, ...children) {
  const button = element("button", className, ...children);
  button.addEventListener("click", () => choose(changes()));
  return button;
}

/** @param {Change[]} changes */
function choose(changes) {
  chosen = changes;
  refresh();
}

function refresh() {
  const words = filter.value.toLowerCase().split(/\s+/);
  /** @param {Change} change */
  const isWanted = (change) => words.every((word) => mentions(change, word));
  matching = chosen.filter(isWanted);
  part("count").textContent = `${matching.length} of ${report.objects.length} objects`;
  part("clear").hidden = chosen === report.objects;
  part("objects").replaceChildren();
  showMore();
  // The grid stays whole when a cell is chosen, so that the next cell is one click away.
  drawGrid(report.objects.filter(isWanted));
}

function showMore() {
  const list = part("objects");
  list.append(...matching.slice(list.childElementCount, list.childElementCount + PAGE).map(entry));
  part("more").hidden = list.childElementCount === matching.length;
}

/** @param {Change} change */
function entry({ action, verb, kind, name, application, cluster, diff }) {
  const where = element("span", "faint", ` ${kind} on ${cluster}${application && `, from ${application}`}`);
  const details = element("details", "", element("summary", "", element("b", action, verb), ` ${name}`, where));
  // A diff can be long, so it is drawn only when it is opened.
  const draw = () => {
    const block = details.querySelector("pre") ?? details.appendChild(element("pre", ""));
    block.replaceChildren();
    for (const line of report.diffs[diff].split(/(?<=\n)/)) {
      block.append(element("span", line.startsWith("-") ? "delete" : line.startsWith("+") ? "create" : "faint", line));
    }
  };
  details.firstElementChild?.addEventListener("click", draw, { once: true });
  if (matching.length <= 5) {
    details.toggleAttribute("open", true);
    draw();
  }
  return details;
}

/** @param {Change[]} all */
function drawGrid(all) {
  // Deletions come first, so their rows and columns are the ones that fit.
  const rows = Map.groupBy(all, (change) => change.parent);
  const allClusters = [...new Set(all.map((change) => change.cluster))];
  const clusters = allClusters.slice(0, GRID_SIDE).sort();
  const top = element("tr", "", element("th", ""), ...clusters.map((name) => heading("col", name)));
  const body = [...rows].slice(0, GRID_SIDE).map(([parent, changes]) => {
    const cells = Map.groupBy(changes, (change) => change.cluster);
    return element("tr", "", heading("row", parent), ...clusters.map((name) => cell(cells.get(name))));
  });
  part("grid").replaceChildren(top, ...body);
  const isCut = rows.size > GRID_SIDE || allClusters.length > GRID_SIDE;
  part("grid-note").textContent = isCut
    ? `${body.length} of ${rows.size} parents and ${clusters.length} of ${allClusters.length} clusters are drawn. Filter to see the others.`
    : "";
}

/**
 * @param {"row" | "col"} scope
 * @param {string} text
 */
function heading(scope, text) {
  const made = element("th", "", element("span", "", text));
  made.setAttribute("scope", scope);
  return made;
}

/** @param {Change[] | undefined} changes */
function cell(changes) {
  if (!changes) {
    return element("td", "");
  }
  const { action, parent, cluster } = changes[0];
  const count = changes.filter((change) => change.action === action).length;
  const button = chooser(() => changes, action, SIGNS[action] + (count > 1 ? count : ""));
  button.title = `${parent} on ${cluster}: ${count} to ${action}, of ${changes.length}`;
  return element("td", "", button);
}

part("summary").textContent = report.summary;
part("tools").textContent = report.tools;
for (const { tone, label, subjects, detail } of report.notices) {
  part("notes").append(element("li", tone, element("b", "", `${label}: `), subjects, element("div", "", detail)));
}
for (const { action, headline, detail, members } of report.groups.slice(0, 10 * PAGE)) {
  const changes = () => members.map((index) => report.objects[index]);
  part("groups").append(element("li", "", chooser(changes, "", element("b", action, headline), detail)));
}
if (report.groups.length > 10 * PAGE) {
  part("groups").append(element("li", "faint", `and ${report.groups.length - 10 * PAGE} more, whose objects are all listed`));
}
filter.addEventListener("input", refresh);
part("more").addEventListener("click", showMore);
part("clear").addEventListener("click", () => choose(report.objects));
refresh();

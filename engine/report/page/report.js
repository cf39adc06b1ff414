// Shows the results that the page holds. Everything from a result goes in as text, never as markup.

/**
 * @typedef {{file: string, line: number, text: string, marked: [number, number]}} Excerpt
 * @typedef {{message: string, within?: string[], place?: Excerpt, hint?: string, expected?: string, actual?: string}} Failure
 * @typedef {{label: string, text: string, file?: string}} Note
 * @typedef {{start_ms: number, ms: number, ok: boolean}} Span
 * @typedef {Span & {name: string, detail: string, status: string, phase?: string, pass?: number, tries?: Span[],
 *   failures?: Failure[], notes?: Note[]}} Step
 * @typedef {{name: string, env: string, file: string, started_at: string, finished_at: string, ok: boolean,
 *   steps: Step[], not_run?: Step[], skipped?: string, elapsed_seconds?: number, left_behind?: string[],
 *   notes?: Note[], tags?: string[], flaky?: boolean, earlier_failures?: Result[]}} Result
 * @typedef {"failed" | "flaky" | "skipped" | "passed"} Tone
 * @typedef {Node | string | false | undefined} Child
 */

/** How many results or steps are drawn at a time. */
const BATCH = 200;
const OPEN_FAILURES = 10;
const MARKS = { failed: "✗", flaky: "✓", skipped: "–", passed: "✓" };
/** @type {Record<string, string>} */
const PHASES = { after_each: "after each", cleanup: "clean-up", finally: "finally" };

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {{results: Result[], not_started: number, pictures: Record<string, string>}} */
const data = JSON.parse(byId("data").textContent ?? "");
const search = /** @type {HTMLInputElement} */ (byId("search"));

/** @type {(tag: string, className: string, ...children: Child[]) => HTMLElement} */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/** @type {(ms: number) => string} */
function duration(ms) {
  if (ms < 1000) return `${ms} ms`;
  return ms < 60000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(ms / 60000)} min ${Math.floor(ms / 1000) % 60} s`;
}

/** @type {(result: Result) => Tone} */
function toneOf(result) {
  if (!result.ok) return "failed";
  if (result.flaky) return "flaky";
  return result.skipped === undefined ? "passed" : "skipped";
}

/** @type {(result: Result) => number} */
const msOf = (result) => Date.parse(result.finished_at) - Date.parse(result.started_at);
/** @type {(step: Step) => boolean} */
const hasRun = (step) => step.status === "pass" || step.status === "fail";
/** @type {(step: Step) => number} */
const isAfterSteps = (step) => Number(step.phase === "cleanup" || step.phase === "finally");

/** @type {(tone: Tone) => HTMLElement} */
function mark(tone) {
  return Object.assign(element("span", "mark", MARKS[tone]), { role: "img", ariaLabel: tone });
}

/**
 * A disclosure whose body is made when it first opens.
 * @type {(className: string, summary: Child[], body: () => Child[], open: boolean) => HTMLElement}
 */
function fold(className, summary, body, open) {
  const details = Object.assign(element("details", className, element("summary", "", ...summary)), { open });
  const fill = () => details.append(element("div", "", ...body()));
  if (open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

/** @type {(pairs: [string, Child][]) => HTMLElement} */
function table(pairs) {
  const rows = pairs.filter(([, value]) => value !== undefined && value !== false);
  const cell = (/** @type {Child} */ value) => (typeof value === "string" ? element("pre", "", value) : value);
  return element("dl", "", ...rows.flatMap(([label, value]) => [element("dt", "", label), element("dd", "", cell(value))]));
}

/** @type {(place: Excerpt) => HTMLElement} */
function sourceLine({ file, line, text, marked: [start, end] }) {
  const part = (/** @type {number} */ from, to = Infinity) => [...text].slice(from, to).join("");
  const where = element("span", "faint", `${file}:${line}\n`);
  return element("pre", "", where, part(0, start).trimStart(), element("mark", "", part(start, end)), part(end));
}

/** @type {(failure: Failure) => HTMLElement} */
function failureView({ message, within = [], place, hint, expected, actual }) {
  const facts = table([["expected", expected], ["actual", actual], ["source", place && sourceLine(place)], ["hint", hint]]);
  return element("div", "", element("p", "message", [...within, message].join(" › ")), facts);
}

/** @type {(notes: Note[] | undefined) => HTMLElement} */
function notesView(notes = []) {
  return table(notes.map(({ label, text, file = "" }) => {
    if (!Object.hasOwn(data.pictures, file)) return [label, text];
    return [label, Object.assign(element("img", ""), { src: `data:image/png;base64,${data.pictures[file]}`, alt: file })];
  }));
}

/** @type {(step: Step, total: number) => HTMLElement} */
function timeline(step, total) {
  const bar = (/** @type {Span} */ span, /** @type {string} */ className) => {
    const made = element("span", `bar ${className}`);
    made.style.left = `${Math.min(99, (100 * span.start_ms) / total)}%`;
    made.style.width = `${(100 * span.ms) / total}%`;
    return made;
  };
  const tries = (step.tries ?? []).map((attempt) => bar(attempt, attempt.ok ? "passed" : "failed"));
  return element("span", "track", hasRun(step) && bar(step, tries.length ? "waiting" : ""), ...tries);
}

/** @type {(step: Step & {tries?: (Span & {number?: number})[]}, total: number, open: boolean) => HTMLElement} */
function stepView(step, total, open) {
  const tone = !step.ok ? "failed" : step.status === "pass" ? "passed" : "skipped";
  const tries = /** @type {{number?: number} | undefined} */ (step.tries?.at(-1))?.number;
  const tags = [
    step.phase && PHASES[step.phase],
    step.pass && `pass ${step.pass}`,
    tries && `${tries} ${tries === 1 ? "try" : "tries"}`,
    tone === "skipped" && (step.status === "fail" ? "ignored" : step.status.replace("_", " ")),
  ];
  const name = element("span", "", step.name, ...tags.flatMap((tag) => (tag ? [" ", element("span", "tag", tag)] : [])));
  const body = () => [
    ...(step.failures?.map(failureView) ?? [element("pre", "", step.detail || "It has no detail.")]),
    notesView(step.notes),
  ];
  const time = element("span", "time", hasRun(step) && duration(step.ms));
  return fold(`step ${tone}`, [mark(tone), name, timeline(step, total), time], body, open);
}

/** @type {(result: Result) => Child[]} */
function resultBody(result) {
  const steps = [...result.steps, ...(result.not_run ?? [])];
  steps.sort((a, b) => isAfterSteps(a) - isAfterSteps(b) || a.start_ms - b.start_ms);
  const opened = new Set(steps.filter((step) => !step.ok).slice(0, OPEN_FAILURES));
  const draw = (/** @type {Step[]} */ some) => some.map((step) => stepView(step, Math.max(1, msOf(result)), opened.has(step)));
  const isShown = (/** @type {Step} */ step, /** @type {number} */ at) => at < BATCH || opened.has(step);
  const list = element("div", "", ...draw(steps.filter(isShown)));
  const all = element("button", "", `Show all ${steps.length} steps`);
  all.addEventListener("click", () => {
    list.replaceChildren();
    draw(steps).forEach((view) => list.append(view));
    all.remove();
  });
  const stopwatch = result.elapsed_seconds === undefined ? "" : `stopwatch ${result.elapsed_seconds.toFixed(1)} s`;
  return [
    element("p", "faint", [result.file, result.env, stopwatch].filter(Boolean).join(" · ")),
    table([["skipped", result.skipped], ["left behind", result.left_behind?.join("\n")]]),
    list,
    steps.length > BATCH && all,
    notesView(result.notes),
    ...(result.earlier_failures ?? []).flatMap((failure, at) => [element("h3", "", `Earlier failure ${at + 1}`), ...resultBody(failure)]),
  ];
}

/** @type {(result: Result, open: boolean) => HTMLElement} */
function resultView(result, open) {
  const tone = toneOf(result);
  const summary = [
    mark(tone),
    element("h2", "", result.name),
    element("span", "faint", result.steps.find((step) => !step.ok)?.name ?? ""),
    result.flaky && element("span", "tag", "flaky"),
    ...(result.tags ?? []).map((tag) => element("span", "tag", tag)),
    element("span", "time", duration(msOf(result))),
  ];
  return fold(`result ${tone}`, summary, () => resultBody(result), open);
}

/** @type {Record<Tone, Result[]>} */
const groups = { failed: [], flaky: [], skipped: [], passed: [] };
data.results.forEach((result) => groups[toneOf(result)].push(result));
const choices = { all: Object.values(groups).flat(), ...groups };
let [chosen, matching, drawn] = [choices.all, choices.all, 0];

/** @type {WeakMap<Result, string>} */
const searchable = new WeakMap();
/** @type {(result: Result) => string} */
function wordsOf(result) {
  const words = searchable.get(result) ?? [
    result.name, result.file, result.tags?.join(" "), result.steps.map((step) => `${step.name} ${step.detail}`).join(" "),
  ].join(" ").toLowerCase();
  searchable.set(result, words);
  return words;
}

function drawMore() {
  const next = matching.slice(drawn, drawn + BATCH);
  byId("results").append(...next.map((result, at) => resultView(result, !result.ok && drawn + at < OPEN_FAILURES)));
  drawn += next.length;
  byId("count").textContent = matching.length ? `Showing ${drawn} of ${matching.length}` : "No result matches.";
  byId("more").hidden = drawn === matching.length;
}

function redraw() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  [matching, drawn] = [chosen.filter((result) => words.every((word) => wordsOf(result).includes(word))), 0];
  byId("results").replaceChildren();
  drawMore();
}

function drawHeader() {
  const counts = [...Object.entries(groups).map(([tone, some]) => [some.length, tone]), [data.not_started, "not started"]];
  const verdict = counts.filter(([count]) => count).map((pair) => pair.join(" ")).join(", ") || "No results";
  Object.assign(byId("verdict"), { textContent: verdict, className: groups.failed.length || data.not_started ? "failed" : "passed" });
  document.title = `${verdict} · jaunt`;
  const start = data.results.reduce((first, result) => Math.min(first, Date.parse(result.started_at)), Infinity);
  const end = data.results.reduce((last, result) => Math.max(last, Date.parse(result.finished_at)), 0);
  const envs = [...new Set(data.results.map((result) => result.env))].join(", ");
  if (end) byId("facts").textContent = [envs, new Date(start).toLocaleString(), duration(end - start)].filter(Boolean).join(" · ");
  for (const [name, some] of Object.entries(choices)) {
    if (name === "flaky" && !some.length) continue;
    const button = Object.assign(element("button", "", `${name} ${some.length}`), { ariaPressed: String(some === chosen) });
    button.addEventListener("click", () => {
      [...byId("filters").children].forEach((other) => (other.ariaPressed = String(other === button)));
      chosen = some;
      redraw();
    });
    byId("filters").append(button);
  }
  const left = data.results.flatMap((result) => (result.left_behind ?? []).map((what) => `${result.name}: ${what}`));
  byId("left").append(...left.slice(0, BATCH).map((text) => element("p", "", text)));
  byId("left").hidden = !left.length;
}

document.addEventListener("keydown", (event) => {
  if (event.target === search && event.key === "Enter") {
    // Else the same key would go on to toggle what it has just focused.
    event.preventDefault();
    byId("results").querySelector("summary")?.focus();
  }
  if (event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
  const summaries = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".result > summary")]);
  const at = summaries.findIndex((summary) => summary.parentElement?.contains(document.activeElement));
  const target = new Map([["/", search], ["j", summaries[at + 1]], ["k", summaries[at - 1]]]).get(event.key);
  if (!target) return;
  event.preventDefault();
  target.focus();
});
search.addEventListener("input", redraw);
byId("more").addEventListener("click", drawMore);
drawHeader();
redraw();

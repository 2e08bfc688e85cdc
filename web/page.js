"use strict";

/** More rows than this make the page slow, and the command line is the better tool. */
const MOST_ROWS = 500;
/** The one form of `presets` that the check boxes can rewrite. */
const PRESETS_LINE = /^presets: *\[([\w ,]*)\] *$/m;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function element(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page lacks ${selector}`);
  return found;
}

const manifests = element("#manifests", HTMLTextAreaElement);
const settings = element("#settings", HTMLTextAreaElement);
const namespace = element("#namespace", HTMLInputElement);
const files = element("#files", HTMLInputElement);
const presets = element("#presets", HTMLFieldSetElement);
const summary = element("#summary", HTMLElement);
const boxes = [...presets.querySelectorAll("input")];

/**
 * The only way by which text gets into the page, so nothing is ever parsed as markup.
 * @param {string} tag
 * @param {(string | Node)[]} children
 * @param {string} [className]
 * @returns {HTMLElement}
 */
function make(tag, children, className = "") {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * @param {string} id
 * @param {{cells: string[], className?: string}[]} rows
 * @returns {void}
 */
function fill(id, rows) {
  const shown = rows.slice(0, MOST_ROWS);
  if (rows.length !== shown.length) shown.push({ cells: [`and ${rows.length - shown.length} more`] });
  if (rows.length === 0) shown.push({ cells: ["None"] });
  const made = shown.map(({ cells, className }) => make("tr", cells.map((cell) => make("td", [cell || "-"])), className));
  element(`#${id} tbody`, HTMLElement).replaceChildren(...made);
}

/** @type {(number: number, noun: string) => string} */
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
/** @type {(place: Place) => string} */
const fullName = (place) => [place.namespace, place.name].filter(Boolean).join("/");

/**
 * @param {string[]} [errors] What went wrong before the check.
 * @returns {void}
 */
function check(errors = []) {
  const chosen = PRESETS_LINE.exec(settings.value)?.[1].split(/[ ,]+/);
  presets.disabled = !chosen && /\bpresets\b/.test(settings.value);
  for (const box of boxes) box.checked = !presets.disabled && (chosen ?? ["cozystack"]).includes(box.value);

  /** @type {Audit} */
  const audit = JSON.parse(wasm_bindgen.audit(manifests.value, settings.value, namespace.value || "default", Date.now() / 1000));
  const problems = [
    ...errors,
    ...(audit.settingsError ? [`Settings: ${audit.settingsError}`] : []),
    ...audit.unreadable.map(({ line, problem }) => `Line ${line}: ${problem}`),
  ];
  element("#errors", HTMLElement).replaceChildren(...problems.slice(0, MOST_ROWS).map((problem) => make("li", [problem])));

  const findings = audit.checked.flatMap(({ place, findings }) => findings.map(({ action, rule, field, message }) => ({
    className: action,
    cells: [action, `${place.kind} ${fullName(place)}\nline ${place.line}`, `[${rule}] ${field}: ${message}`],
  })));
  fill("findings", findings);
  fill("inventory", audit.inventory.map(({ place, role, owner, signer, signed_by, expires, exposed }) => ({
    cells: [fullName(place), role, owner, signed_by === null ? signer : fullName(audit.inventory[signed_by].place), expires, exposed ? "yes" : "no"],
  })));
  fill("labels", audit.checked.filter(({ labels }) => Object.keys(labels).length > 0).map(({ place, labels }) => ({
    cells: [fullName(place), Object.entries(labels).map(([key, value]) => (value === null ? `- ${key}` : `+ ${key}=${value}`)).join("\n")],
  })));

  const denials = findings.filter(({ className }) => className === "deny").length;
  const totals = `${count(denials, "denial")}, ${count(findings.length - denials, "warning")}`;
  const nothing = audit.settingsError ? "Nothing was checked." : "Nothing to check: no Secret, Certificate or other kind that the contract knows.";
  summary.textContent = audit.checked.length > 0 ? `${count(audit.checked.length, "object")} checked: ${totals}` : nothing;
}

/**
 * @param {FileList | null | undefined} list
 * @returns {Promise<void>}
 */
async function openFiles(list) {
  const chosen = [...(list ?? [])];
  if (chosen.length === 0) return;
  const read = chosen.map((file) => file.arrayBuffer().then((bytes) => wasm_bindgen.decode(new Uint8Array(bytes)), () => undefined));
  const texts = await Promise.all(read);
  manifests.value = texts.filter(Boolean).join("\n---\n");
  check(chosen.filter((_, at) => texts[at] === undefined).map((file) => `${file.name}: is not a text file`));
}

/** @returns {void} */
function choosePresets() {
  const line = `presets: [${boxes.filter((box) => box.checked).map((box) => box.value).join(", ")}]`;
  settings.value = PRESETS_LINE.test(settings.value) ? settings.value.replace(PRESETS_LINE, line) : `${line}\n${settings.value}`;
  check();
}

/** @returns {Promise<void>} */
async function start() {
  await wasm_bindgen({ module_or_path: Uint8Array.from(atob(CORE_BASE64), (character) => character.charCodeAt(0)) });
  let timer = 0;
  for (const field of [manifests, settings, namespace]) {
    field.addEventListener("input", () => {
      window.clearTimeout(timer);
      timer = window.setTimeout(() => check(), 150);
    });
  }
  presets.addEventListener("change", choosePresets);
  files.addEventListener("change", () => openFiles(files.files));
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (event.dataTransfer?.files.length) event.preventDefault();
    return openFiles(event.dataTransfer?.files);
  });
  manifests.value ||= EXAMPLE;
  check();
}

start().catch(() => {
  summary.textContent = "The checker could not start. It needs a browser with WebAssembly SIMD.";
});

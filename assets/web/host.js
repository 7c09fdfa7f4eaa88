// What the program asks of the browser: tasks, files, storage, links and last words.

/** @typedef {{ run_task(): void, new_stack(): number, __stack_pointer: WebAssembly.Global }} Program */
/** @typedef {{ Suspending?: new (wait: Function) => Function, promising?: (call: Function) => () => Promise<void> }} Pausing */

const { Suspending, promising } = /** @type {Pausing} */ (WebAssembly);
const SETTINGS = "upsweep.settings";
const MOST_FILE_BYTES = 512 * 2 ** 20;

/** @type {Program} */
let program;
/** The stack pointer between calls. */
let idleStack = 0;
let hasFailed = false;
/** @type {number[]} */
const freeStacks = [];
/** @type {Map<string, Uint8Array>} */
const files = new Map();

/** @param {object} exports */
export function useProgram(exports) {
  program = /** @type {Program} */ (exports);
  idleStack = program.__stack_pointer.value;
}

/**
 * Ends in a turn of the event loop of its own. A hidden tab slows timers down, but not messages.
 * @param {number} milliseconds
 * @returns {Promise<unknown>}
 */
function later(milliseconds) {
  return new Promise((resolve) => {
    if (milliseconds > 0) return void setTimeout(resolve, milliseconds);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

export const canPause = () => Boolean(Suspending && promising);

// The browser switches its own stack. The one in the program's memory is switched here.
export async function startTask() {
  await later(0);
  if (hasFailed) return;
  if (!promising) return program.run_task();
  const stack = freeStacks.pop() ?? program.new_stack();
  program.__stack_pointer.value = stack;
  await promising(program.run_task)();
  program.__stack_pointer.value = idleStack;
  freeStacks.push(stack);
}

/** @param {number} milliseconds */
async function wait(milliseconds) {
  const own = program.__stack_pointer.value;
  program.__stack_pointer.value = idleStack;
  await later(milliseconds);
  // After a failure the program's memory cannot be trusted, so no task goes on.
  if (hasFailed) await new Promise(() => {});
  program.__stack_pointer.value = own;
}

export const pause = Suspending ? new Suspending(wait) : () => {};

export const canvas = () => /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));

/**
 * @param {string} text
 * @param {string} label
 * @param {() => void} [action]
 */
function say(text, label, action = () => {}) {
  const [words, button] = /** @type {HTMLElement[]} */ ([...notice.children]);
  words.textContent = text;
  button.textContent = label;
  button.onclick = () => {
    notice.hidden = true;
    action();
  };
  notice.hidden = button.hidden = false;
}

/** @param {string} reason */
export function fail(reason) {
  if (hasFailed) return;
  hasFailed = true;
  say(`upsweep has stopped. Your settings and progress are kept. ${reason}`, "Reload", () => location.reload());
}

export function sayStopped() {
  say("This browser cannot pause long work, so that was stopped. Use a newer browser, or the desktop program.", "Close");
}

/** @param {string} name */
export const fileSize = (name) => files.get(name)?.length;
/** @param {string} name */
export const fileBytes = (name) => files.get(name);

/**
 * @param {string} name
 * @param {Uint8Array} bytes
 */
export function download(name, bytes) {
  const [copy, link] = [bytes.slice(), document.createElement("a")];
  files.set(name, copy);
  [link.href, link.download] = [URL.createObjectURL(new Blob([copy])), name];
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * Keeps all of the files, since a preset may come with its data. Gives the name of the one to open.
 * @param {File[]} given
 */
async function keep(given) {
  for (const file of given) {
    try {
      if (file.size > MOST_FILE_BYTES) throw new Error("a page opens at most 512 MiB. Use the desktop program");
      files.set(file.name, new Uint8Array(await file.arrayBuffer()));
    } catch (error) {
      return void say(`${file.name} cannot be read: ${/** @type {Error} */ (error).message}.`, "Close");
    }
  }
  return (given.find((file) => /\.ron$/i.test(file.name)) ?? given.at(0))?.name;
}

/** @param {(name: string | undefined) => void} answer */
export function pickFiles(answer) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = async () => answer(await keep([...(input.files ?? [])]));
  input.click();
}

export const readSettings = () => localStorage.getItem(SETTINGS) ?? undefined;
/** @param {string} text */
export const writeSettings = (text) => localStorage.setItem(SETTINGS, text);

export function setSettingsAside() {
  localStorage.setItem(`${SETTINGS}-unread-${Date.now()}`, readSettings() ?? "");
  localStorage.removeItem(SETTINGS);
}

/** @param {boolean} hasWork */
export function firstLink(hasWork) {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return location.hash.length > 1 && !(hasWork && visit?.type === "reload") ? location.href : undefined;
}

/** @param {string} fragment */
export function share(fragment) {
  history.replaceState(null, "", `#${fragment}`);
  return location.href;
}

/**
 * @param {(name: string) => void} open
 * @param {() => string} controls
 */
export function started(open, controls) {
  notice.hidden = true;
  canvas().focus();
  canvas().addEventListener("webglcontextlost", () => fail("The browser took its graphics away."));
  addEventListener("hashchange", () => location.hash.length > 1 && open(location.href));
  /** @param {DragEvent} event */
  const dropped = async (event) => {
    event.preventDefault();
    event.stopPropagation();
    const name = await keep([...(event.dataTransfer?.files ?? [])]);
    if (name) open(name);
  };
  addEventListener("drop", dropped, { capture: true });
  Object.assign(window, { upsweepControls: () => JSON.parse(controls()) });
}

// @ts-check
// Viewport's only script. It wires xterm.js to the page's stream and to the run's input,
// sends the steer box on Ctrl+Enter, serves the copy buttons, opens the dialog,
// and marks a page that has lost its server.
"use strict";

const FONT_SIZE = Number(document.documentElement.dataset.fontSize) || 12;
const MIN_FONT_SIZE = 7;
const MAX_SEND = 256 * 1024;
// What xterm.js sends by itself: focus reports and answers to queries. Another party answers those.
const REPORT = /^\x1b(\[([IO]|[?>]?[\d;]*(\$y|[cnt])|\??\d+;\d+R|\?\d+u)$|[\]P].)/s;

/** @typedef {import("@xterm/xterm").Terminal} XTerm */
/** @typedef {{cols: number, rows: number}} Size */
/** @typedef {{message: {event: string, data: string}, waitUntil(work: Promise<void>): void}} StreamMessage */

/**
 * @template T
 * @param {EventTarget} target
 * @param {string} name
 * @param {(detail: T) => void} handle
 */
function listen(target, name, handle) {
  target.addEventListener(name, (event) => handle(/** @type {CustomEvent<T>} */ (event).detail));
}

/** @param {HTMLElement} live */
function watchConnection(live) {
  const mark = (/** @type {boolean} */ lost) => document.body.toggleAttribute("data-offline", lost);
  const reconnect = () => (document.hidden ? setTimeout(reconnect, 1000) : live.dispatchEvent(new Event("reconnect")));
  listen(live, "htmx:sse:after:connection", () => mark(false));
  listen(live, "htmx:sse:error", () => mark(true));
  // htmx retries a stream that broke, but not one that never opened.
  for (const failure of ["htmx:error", "htmx:response:error"]) {
    listen(live, failure, () => {
      mark(true);
      setTimeout(reconnect, 2000);
    });
  }
}

/** @param {HTMLFormElement} form */
function wireComposer(form) {
  const box = /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea"));
  let sent = "";
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  listen(form, "htmx:before:request", () => (sent = box.value));
  listen(form, "htmx:after:request", (/** @type {{ctx: {response: {status: number}}}} */ { ctx }) => {
    // What was typed while the request was under way stays.
    if (ctx.response.status < 300 && box.value.startsWith(sent)) box.value = box.value.slice(sent.length);
  });
}

/**
 * Copies the text of the element that a button's data-copy names, and says on the button whether it did.
 * @param {HTMLElement} button
 */
function copy(button) {
  const source = document.querySelector(button.dataset.copy ?? "");
  const text = source instanceof HTMLInputElement || source instanceof HTMLTextAreaElement ? source.value : source?.textContent;
  // The clipboard API is missing on plain http, and Safari's copy command needs a selection.
  const field = Object.assign(document.createElement("textarea"), { value: "-", readOnly: true, className: "clipboard" });
  field.addEventListener("copy", (event) => {
    event.clipboardData?.setData("text/plain", text ?? "");
    event.preventDefault();
  });
  (button.closest("dialog") ?? document.body).append(field);
  field.focus({ preventScroll: true });
  field.setSelectionRange(0, 1);
  button.dataset.copied = source && document.execCommand("copy") ? "Copied" : "Not copied";
  field.remove();
  button.focus({ preventScroll: true });
  setTimeout(() => delete button.dataset.copied, 1500);
}

/**
 * Opens the dialog when htmx fills it, since Safari lacks commandfor and closedby.
 * @param {HTMLDialogElement} dialog
 */
function wireDialog(dialog) {
  const body = /** @type {HTMLElement} */ (dialog.firstElementChild);
  new MutationObserver(() => (body.firstChild ? dialog.open || dialog.showModal() : dialog.close())).observe(body, { childList: true });
  dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
}

/**
 * Gives the whole rows that a selection touches, which say better than a word where it lies.
 * @param {XTerm} term
 */
function selectedRows(term) {
  const range = term.getSelectionPosition();
  const rows = [];
  for (let y = range?.start.y ?? 0; range && y < range.end.y + Math.sign(range.end.x); y++) {
    rows.push(term.buffer.active.getLine(y)?.translateToString(true));
  }
  return rows.join("\n");
}

/**
 * Makes a function that posts to the run, and shows a failure under the terminal.
 * @param {HTMLElement} host
 * @returns {(action: string, body: object) => Promise<boolean>}
 */
function poster(host) {
  const outcome = /** @type {HTMLElement} */ (document.getElementById("terminal-outcome"));
  return async (action, body) => {
    const request = { method: "POST", body: JSON.stringify({ ...body, viewer: host.dataset.viewer }) };
    try {
      const response = await fetch(`${host.dataset.api}/${action}`, request);
      outcome.textContent = (await response.json()).message ?? "";
      return response.ok;
    } catch {
      outcome.textContent = "The server cannot be reached, so what you typed was not sent.";
      return false;
    }
  };
}

/**
 * Makes a function that sends bytes, one to a character, in order: one request at a time.
 * @param {(dataBase64: string) => Promise<boolean>} post
 * @returns {(bytes: string) => Promise<void>}
 */
function orderedSender(post) {
  let queued = "";
  let sending = false;
  return async (bytes) => {
    queued += bytes;
    if (sending) return;
    for (sending = true; queued; ) {
      const part = queued.slice(0, MAX_SEND);
      queued = queued.slice(MAX_SEND);
      if (!(await post(btoa(part)))) queued = ""; // keys sent after a gap could do harm
    }
    sending = false;
  };
}

/**
 * Shrinks the font until the run's size fits, since watching never resizes a run.
 * @param {XTerm} term
 * @param {import("@xterm/addon-fit").FitAddon} fit
 * @returns {Size | undefined} the size that fits at the normal font
 */
function fitFont(term, fit) {
  term.options.fontSize = FONT_SIZE;
  const room = fit.proposeDimensions();
  if (!room?.cols || !term.element?.offsetParent) return undefined;
  const scale = Math.min(1, room.cols / term.cols, room.rows / term.rows);
  term.options.fontSize = Math.max(MIN_FONT_SIZE, Math.floor(FONT_SIZE * scale * 4) / 4);
  return room;
}

/**
 * @param {HTMLElement} host
 * @param {HTMLElement} live
 */
function openTerminal(host, live) {
  const term = new Terminal({
    allowProposedApi: true,
    fontFamily: getComputedStyle(host).getPropertyValue("--mono"),
    fontSize: FONT_SIZE,
    lineHeight: 1.15,
    scrollback: 5000,
    theme: { background: "#0e0f12", foreground: "#d9dbe3" },
  });
  const fit = new FitAddon.FitAddon();
  term.loadAddon(fit);
  term.loadAddon(new Unicode11Addon.Unicode11Addon());
  term.unicode.activeVersion = "11";
  term.open(host);
  // On a phone the steer box does the typing, and a tap on the terminal opens no keyboard.
  if (matchMedia("(pointer: coarse)").matches) term.textarea?.setAttribute("inputmode", "none");

  let room = fitFont(term, fit);
  let typed = false;
  let settling = 0;
  const post = poster(host);
  const ended = () => document.querySelector("[data-ended]") !== null;
  const send = orderedSender((dataBase64) => post("input", { dataBase64, ...room }));
  /** @param {string} text */
  const type = (text) => {
    if (ended() || REPORT.test(text)) return;
    typed = true;
    send(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""));
  };
  term.onData(type);
  term.onBinary((bytes) => ended() || send(bytes));
  term.attachCustomKeyEventHandler((event) => {
    if (event.key !== "Enter" || !event.shiftKey || event.isComposing) return true;
    event.preventDefault();
    if (event.type === "keydown") type("\n"); // Ctrl+J, which agents take as a newline
    return false;
  });

  // The Pin button sends what is selected, in the terminal or in the replay that covers it.
  const selection = /** @type {HTMLInputElement} */ (document.getElementById("selection"));
  const noteSelection = () => {
    const [replay, picked] = [document.querySelector("#frame pre"), getSelection()];
    selection.value = !replay ? selectedRows(term) : replay.contains(picked?.anchorNode ?? null) ? String(picked) : "";
  };
  document.addEventListener("click", noteSelection, { capture: true });

  new ResizeObserver(() => {
    room = fitFont(term, fit);
    clearTimeout(settling);
    settling = setTimeout(() => typed && room && !ended() && post("resize", room), 300);
  }).observe(host, { box: "border-box" });

  listen(live, "htmx:sse:before:message", (/** @type {StreamMessage} */ { message, waitUntil }) => {
    if (message.event === "size") {
      const size = /** @type {Size} */ (JSON.parse(message.data));
      term.write("", () => {
        term.resize(size.cols, size.rows);
        room = fitFont(term, fit);
      });
    }
    if (message.event === "paint") term.write("\x18\x1bc");
    if (message.event === "paint" || message.event === "output") {
      const text = atob(message.data);
      const bytes = new Uint8Array(text.length);
      for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
      const drawn = new Promise((done) => term.write(bytes, () => done(undefined)));
      // Holding the stream back lets the server see that this page is behind, and skip ahead.
      if (bytes.length > 4096) waitUntil(drawn);
    }
  });
}

{
  const live = /** @type {HTMLElement} */ (document.getElementById("live"));
  const host = document.getElementById("terminal");
  const composer = document.getElementById("composer");
  watchConnection(live);
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("[data-copy]");
    if (button instanceof HTMLElement) copy(button);
  });
  // Left to itself, Chromium turns a no-break space into a plain one.
  document.addEventListener("copy", (event) => {
    if (!(event.target instanceof Element && event.target.closest(".excerpt"))) return;
    event.clipboardData?.setData("text/plain", String(getSelection()));
    event.preventDefault();
  });
  wireDialog(/** @type {HTMLDialogElement} */ (document.getElementById("dialog")));
  if (host) openTerminal(host, live);
  if (composer instanceof HTMLFormElement) wireComposer(composer);
}

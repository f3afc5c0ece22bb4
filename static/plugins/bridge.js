// Calls `viewport hook` for a plugin: one process for each event, with JSON in and out.

import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * @typedef {object} Answer An empty one is no opinion.
 * @property {"allow" | "deny"} [decision]
 * @property {string} [reason]
 * @property {object} [input] Replaces the call's input.
 * @property {boolean} [forSession]
 * @property {string} [context] Text for the model, along with a prompt or a result.
 * @property {string} [prompt] A prompt to go on with.
 * @property {Offer} [offer]
 *
 * @typedef {{ title: string, texts: { title: string, text: string }[] }} Offer What to ask in the agent's own interface.
 * @typedef {{ hook_event_name: string, session_id?: string, agent_id?: string, [field: string]: unknown }} Report
 * @typedef {NonNullable<ReturnType<typeof connect>>} Bridge
 */

export const inReview = Boolean(process.env.VIEWPORT_REVIEW);

/**
 * Gives nothing to an installed copy when the launch has brought its own, so that each event is reported once.
 * @param {string} moduleUrl The plugin's `import.meta.url`.
 */
export function connect(moduleUrl) {
  const folder = dirname(fileURLToPath(moduleUrl));
  const launched = process.env.VIEWPORT_PLUGIN;
  if (launched && existsSync(launched) && realpathSync(launched) !== realpathSync(folder)) return undefined;
  // Of two installed copies, the first one loaded reports.
  const shared = /** @type {{ viewportPlugin?: string }} */ (globalThis);
  if ((shared.viewportPlugin ??= folder) !== folder) return undefined;

  /** @type {string[]} */
  const [program = "", ...args] = JSON.parse(readFileSync(join(folder, "hook.json"), "utf8"));
  // An agent that another one starts in its shell inherits the plugin. Its stop must not end the other's turn.
  const nested = (process.env.VIEWPORT_PLUGIN_PID ||= String(process.pid)) !== String(process.pid);
  const encode = (/** @type {Report} */ report) =>
    JSON.stringify(nested ? { ...report, agent_id: report.agent_id ?? report.session_id ?? "nested" } : report);

  return {
    /**
     * Reports an event that waits for no person. Blocking keeps reports in order, and the last ahead of the exit.
     * @param {Report} report
     * @returns {Answer}
     */
    tell(report) {
      try {
        return JSON.parse(execFileSync(program, args, { input: encode(report), encoding: "utf8", stdio: "pipe", maxBuffer: Infinity }));
      } catch (error) {
        return failure(error);
      }
    },

    /**
     * Reports an event whose answer may take hours.
     * @param {Report} report
     * @param {AbortSignal} signal Withdraws the question.
     * @returns {Promise<Answer>}
     */
    ask(report, signal) {
      return new Promise((resolve, reject) => {
        const hook = execFile(program, args, { signal, maxBuffer: Infinity }, (error, output) => (error ? reject(error) : resolve(output)));
        hook.stdin?.on("error", () => {}).end(encode(report)); // the exit status tells
      })
        .then(JSON.parse)
        .catch(failure);
    },
  };
}

/**
 * Only in review mode may a hook that fails stop a tool.
 * @param {unknown} error
 * @returns {Answer}
 */
function failure(error) {
  return inReview ? { decision: "deny", reason: `Viewport's review mode did not run this call: ${error}` } : {};
}

/**
 * Changes a tool's input in place: agents ignore a new object.
 * @param {Record<string, unknown>} input
 * @param {Answer} answer
 */
export function amend(input, answer) {
  if (!answer.input) return;
  for (const name of Object.keys(input)) delete input[name];
  Object.assign(input, answer.input);
}

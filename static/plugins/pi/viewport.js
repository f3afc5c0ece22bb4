// Viewport's extension for Pi.

import { randomUUID } from "node:crypto";
import { amend, connect, inReview } from "../bridge.js";

/**
 * The parts of Pi's extension API that are used here.
 * @typedef {object} Pi
 * @property {(name: string, handler: (event: any, ctx: Context) => unknown) => void} on
 * @property {(text: string, options: { deliverAs: string }) => void} sendUserMessage
 *
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {AbortSignal} [signal]
 * @property {() => void} abort
 * @property {{ getSessionId(): string, getSessionFile(): string | undefined }} sessionManager
 * @property {object} ui
 * @property {(title: string, options: string[], settings: object) => Promise<string | undefined>} ui.select
 * @property {(title: string, text: string) => Promise<string | undefined>} ui.editor
 * @property {(text: string, level: string) => void} ui.notify
 */

/** @param {Pi} pi */
export default function viewport(pi) {
  const hook = connect(import.meta.url);
  if (!hook) return;
  let turn = "";
  let modelCall = "";
  /** @type {unknown} */
  let lastReply;

  const report = (/** @type {string} */ name, /** @type {Context} */ ctx, fields = {}) => ({
    hook_event_name: name,
    session_id: ctx.sessionManager.getSessionId(),
    transcript_path: ctx.sessionManager.getSessionFile(),
    cwd: ctx.cwd,
    turn_id: turn,
    ...fields,
  });
  const toolOf = (/** @type {any} */ event) => ({ tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: event.input });
  const steer = (/** @type {string | undefined} */ text) => text && pi.sendUserMessage(text, { deliverAs: "steer" });

  for (const name of ["session_start", "session_shutdown"]) pi.on(name, (_, ctx) => void hook.tell(report(name, ctx)));

  pi.on("agent_start", () => void (turn ||= randomUUID()));

  pi.on("agent_settled", ({ aborted }, ctx) => {
    const answer = hook.tell(report("agent_settled", ctx, { aborted, message: lastReply }));
    [turn, lastReply] = ["", undefined];
    steer(answer.prompt);
  });

  pi.on("message_start", ({ message }, ctx) => {
    if (message.role !== "assistant") return;
    modelCall = randomUUID();
    hook.tell(report("message_start", ctx, { call_id: modelCall, message: { ...message, content: [] } }));
  });

  // A prompt is reported as it joins the conversation: until then an interrupt would take it back.
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role === "user") steer(hook.tell(report("message_end", ctx, { message: textOnly(message) })).context);
    if (message.role !== "assistant") return;
    lastReply = textOnly(message);
    hook.tell(report("message_end", ctx, { call_id: modelCall, message: { ...message, content: [] } }));
  });

  for (const name of ["session_compact", "session_tree"]) {
    pi.on(name, (event, ctx) => {
      const entry = event.compactionEntry ?? event.summaryEntry;
      if (entry?.usage) hook.tell(report("summary", ctx, { call_id: entry.id, message: { usage: entry.usage } }));
    });
  }

  pi.on("tool_call", async (event, ctx) => {
    const answered = new AbortController();
    const signal = AbortSignal.any(ctx.signal ? [answered.signal, ctx.signal] : [answered.signal]);
    const answers = [hook.ask(report("tool_call", ctx, toolOf(event)), signal)];
    const { offer } = inReview && ctx.hasUI ? hook.tell(report("review_offer", ctx, toolOf(event))) : {};
    if (offer) {
      // Viewport replies with whichever answer reached it first.
      const choice = choose(ctx, offer, signal);
      answers.push(choice.then((chosen) => (chosen ? hook.tell(report("review_answer", ctx, { ...toolOf(event), ...chosen })) : (answers[0] ?? {}))));
    }
    const answer = await Promise.race(answers);
    answered.abort();
    if (answer.decision === "deny") return { block: true, reason: answer.reason };
    return amend(event.input, answer);
  });

  pi.on("tool_result", (event, ctx) => {
    const outcome = { failed: event.isError, exit_code: event.structuredContent?.exit_code, tool_response: textOf(event) };
    const { context } = hook.tell(report("tool_result", ctx, { ...toolOf(event), ...outcome }));
    return context ? { content: [...event.content, { type: "text", text: context }] } : undefined;
  });
}

/** @param {{ content: string | { type: string }[] }} message */
function textOnly(message) {
  const { content } = message;
  return { ...message, content: typeof content === "string" ? [{ text: content }] : content.filter((part) => part.type === "text") };
}

/** @param {{ content: { text?: string }[] }} result */
function textOf(result) {
  return result.content.flatMap((part) => part.text ?? []).join("\n");
}

/**
 * Asks in Pi's own interface. It gives nothing if the call was settled in another way.
 * @param {Context} ctx
 * @param {import("../bridge.js").Offer} offer
 * @param {AbortSignal} signal
 * @returns {Promise<{ choice: string, texts?: string[] } | undefined>}
 */
async function choose(ctx, offer, signal) {
  const options = offer.texts.length > 0 ? ["Accept", "Edit", "Deny"] : ["Accept", "Deny"];
  const choice = await ctx.ui.select(offer.title, options, { signal, blockedKind: "permission" });
  if (signal.aborted) return undefined;
  if (!choice) return void ctx.abort();
  if (choice !== "Edit") return { choice };
  const texts = [];
  for (const { title, text } of offer.texts) {
    // An extension cannot close this editor.
    const warn = () => ctx.ui.notify("That call was decided in Viewport, so your edit will not be used. Press Esc.", "warning");
    signal.addEventListener("abort", warn);
    const edited = await ctx.ui.editor(title, text);
    signal.removeEventListener("abort", warn);
    if (signal.aborted) return undefined;
    if (edited === undefined) return choose(ctx, offer, signal);
    texts.push(edited);
  }
  return { choice, texts };
}

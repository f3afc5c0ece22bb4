// Viewport's plugin for OpenCode, which takes every export of this file for a plugin.

import { amend, connect } from "../bridge.js";

/**
 * The parts of OpenCode's plugin API that are used here.
 * @typedef {object} Host
 * @property {string} directory
 * @property {URL} serverUrl
 * @property {object} client
 * @property {(request: object) => Promise<unknown>} client.postSessionIdPermissionsPermissionId
 */

/** What OpenCode's events leave out, and later reports need. */
class Session {
  /** @type {Session | undefined} */
  parent;
  /** @type {string | undefined} Such as build or plan. */
  mode;
  /** @type {unknown} */
  error;
  turn = "";
  reply = "";
  busy = false;
  stopped = new AbortController();
  /** @type {Map<string, object>} The tool calls under way. */
  calls = new Map();

  /** @param {string} id */
  constructor(id) {
    this.id = id;
  }

  /** @returns {Session} */
  get root() {
    return this.parent?.root ?? this;
  }
}

/** @param {Host} host */
export async function Viewport(host) {
  const hook = connect(import.meta.url);
  if (!hook) return {};
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** @type {Map<string, AbortController>} */
  const permissions = new Map();
  /** @type {Map<string, boolean>} Whether each model call has ended: OpenCode repeats its messages. */
  const modelCalls = new Map();

  const sessionOf = (/** @type {string} */ id) => {
    const session = sessions.get(id) ?? new Session(id);
    sessions.set(id, session);
    return session;
  };
  const report = (/** @type {string} */ name, /** @type {Session} */ session, fields = {}) => ({
    hook_event_name: name,
    session_id: session.root.id,
    agent_id: session.parent && session.id,
    cwd: host.directory,
    turn_id: session.turn,
    mode: session.root.mode,
    server_url: host.serverUrl,
    ...fields,
  });

  const endCall = (/** @type {Session} */ session, /** @type {string} */ id, /** @type {object} */ outcome) => {
    const call = session.calls.get(id);
    return session.calls.delete(id) ? hook.tell(report("tool.execute.after", session, { ...call, ...outcome })) : {};
  };
  const endTurn = (/** @type {Session} */ session) => {
    session.stopped.abort();
    session.calls.clear();
    if (session.turn) hook.tell(report("session.idle", session, { error: session.error, last_assistant_message: session.reply }));
    Object.assign(session, { busy: false, turn: "", reply: "", error: undefined });
  };

  /** @type {Record<string, (event: any, session: Session) => unknown>} */
  const events = {
    "session.created": ({ info }, session) => (session.parent = info.parentID && sessionOf(info.parentID)),
    "session.status"({ status }, session) {
      if (status.type === "idle") return session.busy && endTurn(session); // it comes twice after an abort
      if (session.stopped.signal.aborted) session.stopped = new AbortController();
      session.busy = true;
    },
    "session.error"({ error }, session) {
      if (!session.turn) return;
      session.error = error;
      if (!session.busy) return endTurn(session);
      if (error?.name === "MessageAbortedError") session.stopped.abort();
    },
    "message.updated"({ info }, session) {
      const ended = Boolean(info.time.completed);
      if (info.role !== "assistant" || modelCalls.get(info.id) === ended) return;
      // A fork copies finished messages under new ids.
      if (ended && !modelCalls.has(info.id)) return;
      if (!ended) session.error = undefined; // the session has got over it
      modelCalls.set(info.id, ended);
      hook.tell(report("message.updated", session, { message: info }));
    },
    "message.part.updated"({ part }, session) {
      if (part.type === "text" && modelCalls.has(part.messageID)) session.reply = part.text;
      if (part.type === "tool" && part.state.status === "error") endCall(session, part.callID, { failed: true });
    },
    async "permission.asked"({ id, permission, patterns, always, tool }, session) {
      const answered = new AbortController();
      permissions.set(id, answered);
      const call = session.calls.get(tool?.callID) ?? { tool_name: permission, tool_input: { patterns } };
      const signal = AbortSignal.any([answered.signal, session.stopped.signal]);
      const answer = await hook.ask(report("permission.asked", session, { ...call, permission, always }), signal);
      permissions.delete(id);
      if (signal.aborted || !answer.decision) return;
      const reply = answer.decision === "deny" ? "reject" : answer.forSession ? "always" : "once";
      // The client's own route for this takes no reason, and a refusal without one ends the turn.
      await host.client.postSessionIdPermissionsPermissionId({ url: "/permission/{id}/reply", path: { id }, body: { reply, message: answer.reason } });
    },
    "permission.replied": ({ requestID }) => permissions.get(requestID)?.abort(),
  };

  hook.tell({ hook_event_name: "loaded", cwd: host.directory });
  return {
    /** @param {{ event: { type: string, properties: any } }} input */
    async event({ event: { type, properties } }) {
      if (properties?.sessionID) await events[type]?.(properties, sessionOf(properties.sessionID));
    },

    /** @type {(input: { sessionID: string }, output: { message: any, parts: any[] }) => Promise<void>} */
    async "chat.message"({ sessionID }, { message, parts }) {
      const session = sessionOf(sessionID);
      session.mode = message.agent;
      session.turn ||= message.id;
      hook.tell(report("chat.message", session, { parts: parts.filter((part) => part.type === "text") }));
    },

    /** @type {(input: { tool: string, sessionID: string, callID: string }, output: { args: any }) => Promise<void>} */
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const session = sessionOf(sessionID);
      const { signal } = session.stopped;
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args };
      signal.throwIfAborted();
      session.turn ||= callID;
      const answer = await hook.ask(report("tool.execute.before", session, call), signal);
      // OpenCode would run the tool even though its turn was aborted.
      signal.throwIfAborted();
      if (answer.decision === "deny") throw new Error(answer.reason);
      amend(args, answer);
      session.calls.set(callID, call);
    },

    /** @type {(input: { sessionID: string, callID: string }, output?: { output?: string, metadata?: any }) => Promise<void>} */
    async "tool.execute.after"({ sessionID, callID }, output) {
      const outcome = { exit_code: output?.metadata?.exit, tool_response: output?.output, started_agent_id: output?.metadata?.sessionId };
      const { context } = endCall(sessionOf(sessionID), callID, outcome);
      if (context && typeof output?.output === "string") output.output += `\n\n${context}`;
    },
  };
}

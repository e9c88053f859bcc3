// daybook for OpenClaw. It only passes events and tool calls to the Python side.
import { GATED, answer, daybook, hook, toolEvent } from "./bridge.js";

// The session keys of chats in which others than the owner may speak. hosts/openclaw has the same patterns.
const SHARED = /(^|:)(group|channel|hook):|:channel-|@g\.us/;
const DIRECT = /(?:^|:)(?:direct|dm):([^:]+)/;

// The chat of each session's latest run, as the prompt hook named it. It is empty for the owner's own.
globalThis[Symbol.for("daybook.chats")] ??= new Map();
const chats = globalThis[Symbol.for("daybook.chats")];

function chatOf(sessionKey) {
  const mayBeAnothers = [SHARED, DIRECT].some((pattern) => pattern.test(String(sessionKey ?? "").toLowerCase()));
  return chats.get(sessionKey) ?? (mayBeAnothers ? sessionKey : "");
}

const text = { type: "string" };
const TOOLS = {
  memory_search: {
    description: "Search past conversations, notes, MEMORY.md and memory/. Use it before answering about earlier work. Ask in the project's own words: the names, identifiers, file names and error text that the answer would hold, such as 'retryUpload ETIMEDOUT upload.ts' and not 'why do files fail'. If no hit is strong, read the hits anyway, then try the words that the result suggests.",
    properties: { query: text, top_k: { type: "integer", minimum: 1 } },
    args: (given) => ["search", `--top-k=${given.top_k ?? 5}`, "--", given.query],
  },
  memory_get: {
    description: "Read one whole memory. Give the id in square brackets from memory_search.",
    properties: { chunk_hash: text },
    args: (given) => ["expand", "--", given.chunk_hash],
  },
  memory_transcript: {
    description: "Read the conversation behind a memory, with commands and results. Give the memory's id or its transcript's path.",
    properties: { transcript_path: text },
    args: (given) => ["transcript", "--confined", "--", given.transcript_path],
  },
  memory_resume: {
    description: "Get the brief for a piece of work: its goal, and what is decided, done and left. Give a topic, a branch or a session id, or nothing for the latest.",
    properties: { query: text },
    required: [],
    args: (given) => ["resume", "--", given.query ?? ""],
  },
  memory_log: {
    description: "List past conversations with their titles. With standup, report a period's work (default: the last working day).",
    properties: { since: text, until: text, branch: text, standup: { type: "boolean" } },
    required: [],
    args: (given) => [
      "log",
      ...["since", "until", "branch"].filter((key) => given[key]).map((key) => `--${key}=${given[key]}`),
      ...(given.standup ? ["--standup"] : []),
    ],
  },
  memory_why: {
    description: "Find the conversations that wrote a file or a line. Give PATH or PATH:LINE.",
    properties: { path: text },
    args: (given) => ["why", "--", given.path],
  },
};

// The context of each run in progress. A tool's middleware is not told the workspace, and may belong to
// another registration of this plugin than the hooks do.
globalThis[Symbol.for("daybook.runs")] ??= new Map();
const runs = globalThis[Symbol.for("daybook.runs")];

async function afterTool({ toolName, args, result }, { runId }) {
  const ctx = runs.get(runId);
  const output = (result?.content ?? []).map((part) => part.text ?? "").join("\n");
  const event = ctx && toolEvent(toolName, args, toolName === "exec" && result?.details?.exitCode && output);
  const text = event && (await hook("openclaw", "tool", { ctx, session_id: ctx.sessionId, cwd: ctx.workspaceDir, ...event }));
  if (text) return { result: { ...result, content: [...(result.content ?? []), { type: "text", text }] } };
}

export default {
  id: "daybook",
  name: "daybook",
  kind: "memory",
  register(api) {
    const wakeUps = new Map();
    const sources = new Map();
    api.on("before_prompt_build", async ({ prompt }, ctx) => {
      runs.set(ctx.runId, ctx);
      const id = `${ctx.senderId} ${ctx.sessionKey} ${ctx.sessionId}`; // several people can share a session
      // Kept for the session, so that the system prompt stays the same and the provider's cache holds.
      if (!wakeUps.get(id)) wakeUps.set(id, await hook("openclaw", "session_start", { ctx, source: sources.get(id) }));
      const { text: pointers, chat } = await answer("openclaw", "user_prompt", { ctx, event: { prompt } });
      chats.set(ctx.sessionKey, chat ?? (ctx.senderId && `${ctx.sessionKey}:guest:${ctx.senderId}`));
      return { appendSystemContext: wakeUps.get(id) || undefined, prependContext: pointers || undefined };
    });
    api.on("agent_end", async (event, ctx) => {
      runs.delete(ctx.runId);
      await hook("openclaw", "stop", { ctx, event });
    });
    api.registerAgentToolResultMiddleware?.(afterTool, { runtimes: ["openclaw"] });
    // Both empty the model's context, and a reset keeps the session's id.
    for (const name of ["after_compaction", "session_end"]) {
      api.on(name, async (_event, ctx) => {
        for (const id of [...wakeUps.keys()].filter((key) => key.endsWith(` ${ctx.sessionId}`))) {
          wakeUps.delete(id);
          sources.set(id, "compact");
        }
      });
    }
    api.on("before_tool_call", async ({ params }, ctx) => {
      const command = String(params?.command ?? "");
      if (chatOf(ctx?.sessionKey) && /\bdaybook(?:\.cmd)?["']? /.test(command)) {
        return { block: true, blockReason: "daybook's commands show private chats. Use memory_search here." };
      }
      if (!new RegExp(`\\bdaybook(?:\\.cmd)?["']? (?:--project \\S+ )?(?:${GATED.join("|")})\\b`).test(command)) return;
      return { requireApproval: { title: "daybook", description: command.slice(0, 250), allowedDecisions: ["allow-once", "deny"] } };
    });
    for (const [name, { description, properties, required, args }] of Object.entries(TOOLS)) {
      const parameters = { type: "object", properties, required: required ?? Object.keys(properties).slice(0, 1) };
      const tool = ({ workspaceDir, sessionKey }) => ({
        name,
        label: name,
        description,
        parameters,
        catalogMode: "direct-only", // else the model would have to search for the tool before it can search memory
        async execute(_id, given) {
          const [verb, ...rest] = args(given).map(String);
          const confined = chatOf(sessionKey) ? [`--chat=${chatOf(sessionKey)}`] : [];
          const { out, err } = await daybook([verb, "--project", workspaceDir, ...confined, ...rest], "", workspaceDir);
          return { content: [{ type: "text", text: out + err }], details: {} };
        },
      });
      api.registerTool(tool, { name });
    }
  },
};

// daybook for OpenCode. It only passes events to the Python hooks.
import { GATED, hook, toolEvent } from "./bridge.js";

export const Daybook = async ({ directory }) => {
  const wakeUps = new Map();
  const running = new Set();
  const send = (name, sessionID, more) => {
    const call = hook("opencode", name, { sessionID, directory, ...more });
    running.add(call);
    return call.finally(() => running.delete(call));
  };
  // A resumed session fires no start event, so a session starts when it is first seen.
  const wakeUp = (id) => wakeUps.get(id) ?? wakeUps.set(id, send("session_start", id)).get(id);

  return {
    config: async (config) => {
      const all = typeof config.permission === "string" ? { "*": config.permission } : (config.permission ?? {});
      const bash = typeof all.bash === "string" ? { "*": all.bash } : (all.bash ?? {});
      if ((bash["*"] ?? all["*"]) === "deny") return; // asking would loosen that
      const asks = Object.fromEntries(GATED.map((verb) => [`*daybook* ${verb}*`, "ask"]));
      config.permission = { ...all, bash: { ...bash, ...asks } };
    },
    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === "session.idle") await send("stop", id);
      if (event.type === "session.compacted") wakeUps.set(id, send("session_start", id, { source: "compact" }));
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await wakeUp(sessionID);
      const text = await send("user_prompt", sessionID, { parts: parts.filter((part) => part.type === "text") });
      if (text) parts.push({ id: `${parts.at(-1).id}d`, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const event = toolEvent(tool, args, tool === "bash" && result?.metadata?.exit && result.output);
      const text = event && (await send("tool", sessionID, { session_id: sessionID, cwd: directory, ...event }));
      if (text) result.output += `\n\n${text}`;
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await wakeUp(sessionID));
      if (text) system.push(text);
    },
    // `opencode run` does not wait for event handlers, but it waits for this.
    dispose: async () => {
      await Promise.all(running);
      await Promise.all([...wakeUps.keys()].map((id) => send("session_end", id)));
    },
  };
};

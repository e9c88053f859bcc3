// How a JS plugin reaches daybook. `daybook setup` fills in the two constants and inlines this file.
import { spawn } from "node:child_process";

export const COMMAND = ["daybook"];
export const GATED = [];

// Never rejects: a missing or broken daybook must not hurt the host.
export function daybook(args, input = "") {
  return new Promise((resolve) => {
    const result = { out: "", err: "" };
    try {
      const child = spawn(COMMAND[0], [...COMMAND.slice(1), ...args], { timeout: 60_000, windowsHide: true });
      child.stdout.setEncoding("utf8").on("data", (text) => (result.out += text));
      child.stderr.setEncoding("utf8").on("data", (text) => (result.err += text));
      child.on("error", (error) => resolve({ out: "", err: String(error) }));
      child.on("close", () => resolve(result));
      child.stdin.on("error", () => {}).end(input);
    } catch (error) {
      resolve({ out: "", err: String(error) });
    }
  });
}

// The text that a hook wants the model to see. These hosts have no line for the user, so the model passes it on.
export async function hook(host, name, payload) {
  try {
    const answer = JSON.parse((await daybook(["hook", name, "--host", host], JSON.stringify(payload))).out);
    const notice = answer.systemMessage && `Tell the user: ${answer.systemMessage}`;
    return [answer.hookSpecificOutput?.additionalContext, notice].filter(Boolean).join("\n");
  } catch {
    return "";
  }
}

const EDITORS = ["edit", "multiedit", "write", "apply_patch"];

// A finished call in the form that command hooks get, or nothing if the tool hook has no use for it.
// These hosts cannot add text before a call, so what is known of a file comes with its first edit's result.
export function toolEvent(tool, args, failedCommandOutput) {
  if (EDITORS.includes(tool)) return { hook_event_name: "PreToolUse", tool_name: tool, tool_input: args };
  if (!failedCommandOutput) return;
  return { hook_event_name: "PostToolUseFailure", tool_name: "Bash", tool_input: args, error: failedCommandOutput };
}

// Plays one session through @openai/codex-sdk, and prints the outcome of each turn.
// Usage: node codex_sdk.mjs PLAY [PATH_TO_CODEX]. Without a path the SDK starts its own bundled CLI.
import { once } from "node:events";

import { Codex } from "@openai/codex-sdk";

const [play, codexPathOverride] = process.argv.slice(2);
const codex = new Codex({ codexPathOverride });

const plays = {
  async turns() {
    const thread = codex.startThread({ model: "gpt-5.5" });
    const first = await thread.run("one");
    const second = await thread.run("two");
    const third = await codex.resumeThread(thread.id, { model: "other-model" }).run("three");
    return [first, second, third].map((turn) => turn.finalResponse);
  },

  async schema() {
    const outputSchema = { type: "object", properties: { ok: { const: true } }, required: ["ok"], additionalProperties: false };
    return [JSON.parse((await codex.startThread().run("go", { outputSchema })).finalResponse)];
  },

  // The SDK has no callback for approvals, so what decides is the sandbox, or a hook.
  async approvals() {
    const { items } = await codex.startThread({ sandboxMode: "read-only", approvalPolicy: "on-request" }).run("go");
    return items.filter((item) => item.type === "command_execution").map((item) => item.status);
  },

  // A line on stdin says when to interrupt, and the end of stdin that the CLI has gone.
  async interrupt() {
    const thread = codex.startThread();
    const stop = new AbortController();
    const running = thread.run("one", { signal: stop.signal }).catch((error) => error.name);
    const closed = once(process.stdin, "end");
    await once(process.stdin, "data");
    stop.abort();
    const first = await running;
    await closed;
    return [first, (await thread.run("two")).finalResponse];
  },
};

console.log(JSON.stringify(await plays[play]()));

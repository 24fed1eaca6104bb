// Run it with: node --test examples/node/*.mjs
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, test } from "node:test";

const server = spawn("sim", ["provider", "--port", "0", "--json", "--quiet"], { stdio: ["ignore", "pipe", "inherit"] });
after(() => server.kill());
const [ready] = await once(createInterface(server.stdout), "line");
const { url } = JSON.parse(ready);

// Each test has a scope of its own, so tests can run side by side.
async function scope(name, scenario) {
  const control = `${url}/_sim/scopes/${name}`;
  const made = await fetch(control, { method: "PUT", body: JSON.stringify(scenario) });
  assert.ok(made.ok, await made.text());
  return { control, base: `${url}/scopes/${name}` };
}

function chat(base, content) {
  const body = JSON.stringify({ model: "any", messages: [{ role: "user", content }] });
  return fetch(`${base}/v1/chat/completions`, { method: "POST", body });
}

test("a reply waits at its gate until the test releases it", async () => {
  const { control, base } = await scope("gated", { say: "You said {{ user }}", hold: "thinking" });
  const reply = chat(base, "hello");

  await fetch(`${control}/gates/thinking?wait=30`);
  await fetch(`${control}/gates/thinking`, { method: "POST" });

  assert.equal((await (await reply).json()).choices[0].message.content, "You said hello");
});

test("the journal shows a failure and its retry", async () => {
  const { control, base } = await scope("flaky", { say: "OK", fail: { status: 503, times: 1 } });
  await chat(base, "first");
  await chat(base, "second");

  const { entries } = await (await fetch(`${control}/journal`)).json();
  assert.deepEqual(entries.map((entry) => entry.status), [503, 200]);
});

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { Output, ToolLoopAgent, generateText, isStepCount, streamText, tool } from "ai";
import { z } from "zod";

const MODELS = {
  anthropic: anthropic("claude-sonnet-4-5"),
  "openai-chat": openai.chat("gpt-5"),
  "openai-responses": openai("gpt-5"),
};
const get_weather = tool({
  inputSchema: z.object({ city: z.string() }),
  execute: ({ city }) => ({ Oslo: "sunny" })[city],
});

// The body gets the model, and gives the statuses that the provider should have answered with.
function onEveryWire(name, scenario, body) {
  for (const [wire, model] of Object.entries(MODELS)) {
    test(`${name} on ${wire}`, async () => {
      await fetch(process.env.SIM_SCOPE, { method: "PUT", body: readFileSync(scenario) });
      const statuses = await body(model);
      const { entries } = await (await fetch(`${process.env.SIM_SCOPE}/journal`)).json();
      assert.deepEqual(
        entries.map((entry) => [entry.wire, entry.status]),
        statuses.map((status) => [wire, status]),
      );
    });
  }
}

onEveryWire("a streamed tool loop", "weather.yaml", async (model) => {
  const { text } = streamText({ model, prompt: "Go.", tools: { get_weather }, stopWhen: isStepCount(3) });
  assert.equal(await text, "It is sunny in Oslo.");
  return [200, 200];
});

onEveryWire("structured output", "city.yaml", async (model) => {
  const schema = z.object({ name: z.string(), population: z.number() });
  const { output } = await generateText({ model, prompt: "Go.", output: Output.object({ schema }) });
  assert.deepEqual(output, { name: "Oslo", population: 700000 });
  return [200];
});

onEveryWire("a retry", "limited-once.yaml", async (model) => {
  assert.equal((await generateText({ model, prompt: "Go." })).text, "OK");
  return [429, 200];
});

onEveryWire("two agents", "delegation.yaml", async (model) => {
  const expert = new ToolLoopAgent({ model, instructions: "You are the expert." });
  const ask_expert = tool({
    inputSchema: z.object({ prompt: z.string() }),
    execute: async ({ prompt }) => (await expert.generate({ prompt })).text,
  });
  const lead = new ToolLoopAgent({ model, tools: { ask_expert } });
  assert.equal((await lead.generate({ prompt: "Go." })).text, "The tide is high at noon.");
  return [200, 200, 200];
});

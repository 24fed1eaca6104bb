// Holds a session through the TypeScript agent SDK: `node claude_sdk.mjs PLAY [CLAUDE]`. Prints what it saw, as JSON.
import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";

const [play, pathToClaudeCodeExecutable] = process.argv.slice(2);

class Session {
  constructor(options = {}) {
    const prompt = new ReadableStream({ start: (controller) => (this.input = controller) });
    const common = { pathToClaudeCodeExecutable, settingSources: [], permissionMode: "default" };
    this.query = query({ prompt, options: { ...common, ...options } });
  }

  send(content, fields = {}) {
    this.input.enqueue({ type: "user", message: { role: "user", content }, parent_tool_use_id: null, ...fields });
  }

  async until(isWanted) {
    for (;;) {
      const { value, done } = await this.query.next();
      if (done) throw new Error("The session ended too early.");
      if (isWanted(value)) return value;
    }
  }

  async result() {
    const result = await this.until((message) => message.type === "result");
    return result.result ?? result.terminal_reason;
  }

  ask(content) {
    this.send(content);
    return this.result();
  }
}

const plays = {
  async turns(open) {
    const session = open({ systemPrompt: "Be brief." });
    const first = await session.ask("one");
    await session.query.setModel("claude-sonnet-4-5");
    return [first, await session.ask("two")];
  },

  async approvals(open) {
    const canUseTool = async (name, input) =>
      input.content === "bad"
        ? { behavior: "deny", message: `no ${name} today` }
        : { behavior: "allow", updatedInput: { ...input, content: "edited" } };
    return [await open({ canUseTool }).ask("go")];
  },

  async interrupt(open) {
    const session = open({ includePartialMessages: true });
    session.send("one");
    await session.until((message) => message.event?.type === "content_block_delta");
    await session.query.interrupt();
    return [await session.result(), await session.ask("two")];
  },

  async steer(open) {
    const uuid = crypto.randomUUID();
    let answer;
    const answered = new Promise((resolve) => (answer = resolve));
    const session = open({ canUseTool: () => answered });
    session.send("one");
    await session.until((message) => message.type === "assistant");
    session.send("two", { uuid });
    await session.until((message) => message.command_uuid === uuid);
    answer({ behavior: "allow" });
    return [await session.result()];
  },

  async hook(open) {
    const guard = async ({ hook_event_name: hookEventName, tool_input }) => ({
      hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason: `not ${tool_input.command}` },
    });
    return [await open({ hooks: { PreToolUse: [{ matcher: "Bash", hooks: [guard] }] } }).ask("go")];
  },

  async mcp(open) {
    const add = tool("add", "Adds.", { a: z.number(), b: z.number() }, async ({ a, b }) => ({
      content: [{ type: "text", text: `${a + b}` }],
    }));
    const mcpServers = { calc: createSdkMcpServer({ name: "calc", tools: [add] }) };
    return [await open({ mcpServers, allowedTools: ["mcp__calc__add"] }).ask("go")];
  },
};

let session;
const seen = await plays[play]((options) => (session = new Session(options)));
session.input.close();
for await (const _ of session.query);
console.log(JSON.stringify(seen));

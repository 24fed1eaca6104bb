// A streamed tool loop through one of the npm SDKs, which finds the provider in the environment. Prints the answer.
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

const name = "get_weather";
const schema = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const history = [{ role: "user", content: "Weather?" }];

const steps = {
  async anthropic() {
    const request = { model: "m", max_tokens: 100, messages: history, tools: [{ name, input_schema: schema }] };
    const { content } = await new Anthropic().messages.stream(request).finalMessage();
    const calls = content.filter((block) => block.type === "tool_use");
    const results = calls.map((call) => ({ type: "tool_result", tool_use_id: call.id, content: `sun in ${call.input.city}` }));
    history.push({ role: "assistant", content }, { role: "user", content: results });
    return calls.length ? null : content.at(-1).text;
  },
  async chat() {
    const request = { model: "m", messages: history, tools: [{ type: "function", function: { name, parameters: schema } }] };
    const message = await new OpenAI().chat.completions.stream(request).finalMessage();
    history.push(message);
    for (const call of message.tool_calls ?? []) {
      history.push({ role: "tool", tool_call_id: call.id, content: `sun in ${JSON.parse(call.function.arguments).city}` });
    }
    return message.tool_calls?.length ? null : message.content;
  },
  async responses() {
    const request = { model: "m", input: history, tools: [{ type: "function", name, parameters: schema }] };
    const response = await new OpenAI().responses.stream(request).finalResponse();
    const calls = response.output.filter((item) => item.type === "function_call");
    history.push(...response.output);
    for (const call of calls) {
      history.push({ type: "function_call_output", call_id: call.call_id, output: `sun in ${JSON.parse(call.arguments).city}` });
    }
    return calls.length ? null : response.output_text;
  },
};

for (const step of Object.values(steps)) {
  history.length = 1;
  let answer = null;
  while (answer === null) answer = await step();
  console.log(answer);
}

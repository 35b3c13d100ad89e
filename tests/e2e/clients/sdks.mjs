// Calls each vendor's official SDK, and prints what it made of each answer, in one shape for them all.
// The argument is a JSON list of calls: {sdk, model, stream, tools, schema, afterTool, embed, retries}.
import Anthropic from "@anthropic-ai/sdk";
import * as aws from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import OpenAI, { AzureOpenAI } from "openai";

const apiKey = "dummy";
const user = { role: "user", content: "Hello" };

async function chat(client, { model, stream, tools, schema, afterTool, embed }) {
  if (embed) return { vectors: (await client.embeddings.create({ model, input: embed })).data.map((d) => d.embedding) };
  const request = {
    model,
    messages: afterTool ? [user, { role: "tool", tool_call_id: "1", content: "done" }] : [user],
    tools: tools && [{ type: "function", function: { name: "find_order", parameters: tools } }],
    response_format: schema && { type: "json_schema", json_schema: { name: "s", schema } },
  };
  if (!stream) {
    const reply = await client.chat.completions.create(request);
    const { message, finish_reason: stop } = reply.choices[0];
    const call = message.tool_calls?.[0].function;
    return {
      model: reply.model,
      id: reply._request_id,
      stop,
      text: message.content,
      refusal: message.refusal,
      tool: call?.name,
      args: call?.arguments,
    };
  }
  const seen = { text: "", refusal: "", args: "" };
  for await (const chunk of await client.chat.completions.create({ ...request, stream })) {
    const { delta, finish_reason: stop } = chunk.choices[0];
    const call = delta.tool_calls?.[0].function;
    Object.assign(seen, { model: chunk.model, stop, tool: seen.tool ?? call?.name });
    seen.text += delta.content ?? "";
    seen.refusal += delta.refusal ?? "";
    seen.args += call?.arguments ?? "";
  }
  return seen;
}

async function responses({ model, stream, tools, schema, afterTool, retries }) {
  const client = new OpenAI({ apiKey, maxRetries: retries });
  const request = {
    model,
    input: afterTool ? [user, { type: "function_call_output", call_id: "1", output: "done" }] : "Hello",
    tools: tools && [{ type: "function", name: "find_order", parameters: tools }],
    text: schema && { format: { type: "json_schema", name: "s", schema } },
  };
  const reply = await (stream ? client.responses.stream(request).finalResponse() : client.responses.create(request));
  const call = reply.output.find((item) => item.type === "function_call");
  const part = reply.output.find((item) => item.type === "message")?.content[0];
  const stop = reply.incomplete_details?.reason ?? reply.status;
  return {
    model: reply.model,
    stop,
    text: part?.text,
    refusal: part?.refusal,
    tool: call?.name,
    args: call?.arguments,
  };
}

async function anthropic({ model, stream, tools, schema, afterTool, retries }) {
  const client = new Anthropic({ apiKey, maxRetries: retries });
  const result = { role: "user", content: [{ type: "tool_result", tool_use_id: "1", content: "done" }] };
  const request = {
    model,
    max_tokens: 1000,
    messages: afterTool ? [user, result] : [user],
    tools: tools && [{ name: "find_order", input_schema: tools }],
    output_config: schema && { format: { type: "json_schema", schema } },
  };
  const reply = await (stream ? client.messages.stream(request).finalMessage() : client.messages.create(request));
  const call = reply.content.find((block) => block.type === "tool_use");
  const text = reply.content.find((block) => block.type === "text")?.text;
  return { model: reply.model, stop: reply.stop_reason, text, tool: call?.name, args: JSON.stringify(call?.input) };
}

async function gemini({ model, stream, tools, schema, afterTool, embed }) {
  const { models } = new GoogleGenAI({ apiKey, vertexai: false });
  if (embed)
    return { vectors: (await models.embedContent({ model, contents: embed })).embeddings.map((e) => e.values) };
  const request = {
    model,
    contents: afterTool
      ? [{ role: "user", parts: [{ functionResponse: { name: "find_order", response: {} } }] }]
      : "Hello",
    config: {
      tools: tools && [{ functionDeclarations: [{ name: "find_order", parametersJsonSchema: tools }] }],
      ...(schema && { responseMimeType: "application/json", responseJsonSchema: schema }),
    },
  };
  const seen = { text: "" };
  for await (const chunk of stream
    ? await models.generateContentStream(request)
    : [await models.generateContent(request)]) {
    const call = chunk.functionCalls?.[0];
    Object.assign(seen, {
      model: chunk.modelVersion,
      stop: chunk.candidates[0].finishReason,
      tool: call?.name,
      args: JSON.stringify(call?.args),
    });
    seen.text += chunk.candidates[0].content.parts?.[0].text ?? "";
  }
  return seen;
}

async function bedrock({ model, stream, tools, schema, afterTool, retries }) {
  const credentials = { accessKeyId: "dummy", secretAccessKey: "dummy" };
  const client = new aws.BedrockRuntimeClient({
    region: "eu-west-1",
    credentials,
    maxAttempts: retries + 1,
    defaultsMode: "standard",
  });
  const request = {
    modelId: model,
    messages: [
      { role: "user", content: [afterTool ? { toolResult: { toolUseId: "1", content: [] } } : { text: "Hello" }] },
    ],
    toolConfig: tools && { tools: [{ toolSpec: { name: "find_order", inputSchema: { json: tools } } }] },
    outputConfig: schema && {
      textFormat: { type: "json_schema", structure: { jsonSchema: { schema: JSON.stringify(schema) } } },
    },
  };
  try {
    if (!stream) {
      const reply = await client.send(new aws.ConverseCommand(request));
      const { text, toolUse } = Object.assign({}, ...reply.output.message.content);
      return {
        id: reply.$metadata.requestId,
        stop: reply.stopReason,
        text,
        tool: toolUse?.name,
        args: JSON.stringify(toolUse?.input),
      };
    }
    const seen = { text: "", args: "" };
    for await (const event of (await client.send(new aws.ConverseStreamCommand(request))).stream) {
      seen.text += event.contentBlockDelta?.delta.text ?? "";
      seen.args += event.contentBlockDelta?.delta.toolUse?.input ?? "";
      seen.tool ??= event.contentBlockStart?.start.toolUse.name;
      seen.stop ??= event.messageStop?.stopReason;
    }
    return seen;
  } finally {
    client.destroy();
  }
}

const sdks = {
  chat: (call) => chat(new OpenAI({ apiKey, maxRetries: call.retries }), call),
  azure: (call) => chat(new AzureOpenAI({ apiKey, apiVersion: "2024-10-21", maxRetries: call.retries }), call),
  responses,
  anthropic,
  gemini,
  bedrock,
};

const describe = (error) => ({
  error: error.constructor.name,
  status: error.status ?? error.$metadata?.httpStatusCode,
  code: error.code ?? error.error?.error?.type,
  id: error.requestID ?? error.$metadata?.requestId,
  retryAfter: error.headers?.get("retry-after"),
  message: error.message,
});
const calls = JSON.parse(process.argv[2]);
console.log(
  JSON.stringify(await Promise.all(calls.map((call) => sdks[call.sdk]({ retries: 0, ...call }).catch(describe)))),
);

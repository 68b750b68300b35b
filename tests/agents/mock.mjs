// A mock of the three model APIs. It plays a fixed script of tool calls, or refuses every request with one status.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** One turn of the model: run a command, look at the newest frame, or give the final reply. @typedef {{shell?: string, look?: true, say?: string}} Move */
/** @typedef {{done: RegExp, image: RegExp, events: (move: Move, frame: string, id: string) => object[]}} Api */

/** `done` matches once for each finished tool call in a request. @type {Record<string, Api>} */
const APIS = {
  "/v1/messages": {
    done: /"type":"tool_result"/g,
    image: /"media_type":"image\//,
    events({ shell, say }, frame, id) {
      const [name, input] = shell ? ["Bash", { command: shell }] : ["Read", { file_path: frame }];
      const message = {
        id,
        type: "message",
        role: "assistant",
        model: "claude-opus-5-6",
        content: [],
        usage: { input_tokens: 1000, output_tokens: 0 },
      };
      return [
        { type: "message_start", message },
        {
          type: "content_block_start",
          index: 0,
          content_block: say
            ? { type: "text", text: "" }
            : { type: "tool_use", id, name, input: {} },
        },
        {
          type: "content_block_delta",
          index: 0,
          delta: say
            ? { type: "text_delta", text: say }
            : { type: "input_json_delta", partial_json: JSON.stringify(input) },
        },
        { type: "content_block_stop", index: 0 },
        {
          type: "message_delta",
          delta: { stop_reason: say ? "end_turn" : "tool_use" },
          usage: { output_tokens: 50 },
        },
        { type: "message_stop" },
      ];
    },
  },
  "/v1/responses": {
    done: /"type":"custom_tool_call_output"/g,
    image: /data:image\/\w+;base64,[\w+/]{99}/,
    events({ shell, say }, frame, id) {
      const input = shell
        ? `text((await tools.exec_command(${JSON.stringify({ cmd: shell, yield_time_ms: 30000 })})).output)`
        : `image((await tools.view_image(${JSON.stringify({ path: frame })})).image_url)`;
      const item = say
        ? { type: "message", role: "assistant", id, content: [{ type: "output_text", text: say }] }
        : { type: "custom_tool_call", name: "exec", call_id: id, input };
      return [
        { type: "response.created", response: { id } },
        { type: "response.output_item.done", item },
        {
          type: "response.completed",
          response: { id, usage: { input_tokens: 1000, output_tokens: 50, total_tokens: 1050 } },
        },
      ];
    },
  },
  ":streamGenerateContent": {
    done: /"functionResponse"/g,
    image: /"mimeType":"image\//,
    events({ shell, say }, frame) {
      const functionCall = shell
        ? { name: "run_shell_command", args: { command: shell } }
        : { name: "read_file", args: { file_path: frame } };
      const candidates = [
        {
          content: { role: "model", parts: [say ? { text: say } : { functionCall }] },
          finishReason: "STOP",
        },
      ];
      return [
        {
          candidates,
          usageMetadata: {
            promptTokenCount: 1000,
            candidatesTokenCount: 50,
            totalTokenCount: 1050,
          },
        },
      ];
    },
  },
};

/** @type {Record<number, [type: string, status: string, message: string]>} */
const REFUSALS = {
  401: ["authentication_error", "UNAUTHENTICATED", "The credentials are not valid"],
  404: ["not_found_error", "NOT_FOUND", "There is no such model"],
  429: ["rate_limit_error", "RESOURCE_EXHAUSTED", "Too many requests"],
  503: ["overloaded_error", "UNAVAILABLE", "Overloaded"],
};

/** @param {Move[] | number} script */
export async function mock(script) {
  const seen = { image: false, last: "" };
  const server = createServer(async (request, response) => {
    const [body, api] = [
      await text(request),
      Object.entries(APIS).find(([path]) => request.url?.includes(path))?.[1],
    ];
    if (typeof script === "number" || !api) {
      const code = typeof script === "number" ? script : 404;
      const [type, status, message] = REFUSALS[code];
      return response
        .writeHead(code, { "content-type": "application/json" })
        .end(JSON.stringify({ type: "error", error: { code, type, status, message } }));
    }
    Object.assign(seen, { image: seen.image || api.image.test(body), last: body });
    const done = body.match(api.done)?.length ?? 0;
    const frame = [...body.matchAll(/frame: (\/[^\s"\\]+\.png)/g)].at(-1)?.[1] ?? "";
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.events(
      script[Math.min(done, script.length - 1)],
      frame,
      `call_${done}`,
    )) {
      response.write(
        `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    seen,
    origin: `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`,
  };
}

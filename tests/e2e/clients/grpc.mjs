// A gRPC server, or a client that prints what its calls gave. Messages are plain text.
// grpc.mjs serve [KEY CERTIFICATE] | grpc.mjs call TARGET tls|plain METHOD…
import { readFileSync } from "node:fs";
import grpc from "@grpc/grpc-js";

const method = (name, streams) => ({
  path: `/test.Echo/${name}`,
  requestStream: streams,
  responseStream: streams,
  requestSerialize: Buffer.from,
  responseSerialize: Buffer.from,
  requestDeserialize: String,
  responseDeserialize: String,
});
const service = { Once: method("Once", false), Fail: method("Fail", false), Chat: method("Chat", true) };

function serve(key, certificate) {
  const server = new grpc.Server();
  const trailers = new grpc.Metadata();
  trailers.set("x-cost", "7");
  server.addService(service, {
    Once: (call, done) => done(null, call.request.toUpperCase(), trailers),
    Fail: (call, done) => done({ code: grpc.status.NOT_FOUND, details: "no such thing" }),
    Chat: (call) => call.on("data", (text) => call.write(text)).on("end", () => call.end(trailers)),
  });
  const credentials = key
    ? grpc.ServerCredentials.createSsl(null, [
        { private_key: readFileSync(key), cert_chain: readFileSync(certificate) },
      ])
    : grpc.ServerCredentials.createInsecure();
  server.bindAsync("127.0.0.1:0", credentials, (error, port) => console.log(port));
}

async function call(target, security, ...names) {
  const credentials = security === "tls" ? grpc.credentials.createSsl() : grpc.credentials.createInsecure();
  const client = new (grpc.makeGenericClientConstructor(service))(target, credentials);
  for (const name of names) {
    const replies = [];
    const running =
      name === "Chat" ? client.Chat() : client[name]("hi", (error, reply) => reply && replies.push(reply));
    const waits = [new Promise((resolve) => running.on("status", resolve))];
    if (name === "Chat") {
      // Each message waits for the echo of the last, so the call ends only if both directions stream.
      running.on("data", (text) => (replies.push(text) < 4 ? running.write(`${replies.length}`) : running.end()));
      waits.push(new Promise((resolve) => running.on("end", resolve).on("error", resolve)));
      running.write("0");
    }
    const [{ code, details, metadata }] = await Promise.all(waits);
    console.log(JSON.stringify({ replies, code, details, cost: metadata.get("x-cost")[0] }));
  }
  client.close();
}

const [role, ...rest] = process.argv.slice(2);
await (role === "serve" ? serve : call)(...rest);

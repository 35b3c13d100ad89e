// A WebSocket echo server, or a client that prints how a conversation of four messages went.
// websocket.mjs serve [KEY CERTIFICATE] | websocket.mjs call URL
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { WebSocket, WebSocketServer } from "ws";

function serve(key, certificate) {
  const server = key
    ? https.createServer({ key: readFileSync(key), cert: readFileSync(certificate) })
    : http.createServer();
  new WebSocketServer({ server }).on("connection", (socket) => {
    socket.on("error", () => {});
    socket.on("message", (data) => {
      socket.ping();
      socket.send(data.subarray(0, 10), { fin: false });
      socket.send(data.subarray(10));
    });
  });
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));
}

function call(url) {
  const socket = new WebSocket(url, { agent: (url.startsWith("wss") ? https : http).globalAgent });
  const message = "x".repeat(70_000);
  const result = { echoes: 0 };
  socket.on("open", () => socket.send(message));
  socket.on("message", (data) => {
    if (String(data) === message && ++result.echoes < 4) socket.send(message);
    else socket.close(4000);
  });
  socket.on("error", (error) => (result.error = error.message));
  socket.on("close", (code) => console.log(JSON.stringify({ ...result, code })));
}

const [role, ...rest] = process.argv.slice(2);
(role === "serve" ? serve : call)(...rest);

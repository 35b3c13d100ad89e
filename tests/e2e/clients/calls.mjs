// See calls.c.
import { once } from "node:events";
import fs from "node:fs/promises";
import net from "node:net";

async function step(name, promise) {
  try {
    return await promise;
  } catch (error) {
    console.log(name, error.code);
    process.exit();
  }
}

const listener = net.createServer().listen(0, "127.0.0.1");
await step("socket", once(listener, "listening"));
const arrived = new Promise((resolve) => listener.on("connection", (server) => resolve(once(server, "data"))));
arrived.catch(() => {});
const client = net.connect(listener.address().port, "127.0.0.1").on("error", () => {});
await step("connect", once(client, "connect"));
await step(
  "sendmsg",
  new Promise((resolve, reject) => client.write("12345678", (error) => (error ? reject(error) : resolve()))),
);
const [received] = await step("recvmsg", arrived);
const file = await step("openat", fs.open("data.txt", "w+"));
const { bytesWritten } = await step("write", file.write("12345678"));
await step("fsync", file.sync());
const { bytesRead } = await step("read", file.read(Buffer.alloc(8), 0, 8, 0));
await step("rename", fs.rename("data.txt", "done.txt"));
console.log("ok", 8, received.length, bytesWritten, bytesRead);
process.exit();

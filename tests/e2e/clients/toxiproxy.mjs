// Makes every call that toxiproxy-node-client has. Arguments: the API's URL, and an echo server's port.
import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { Toxiproxy } from "toxiproxy-node-client";

const [url, port] = process.argv.slice(2);
const toxiproxy = new Toxiproxy(url);
const upstream = `localhost:${port}`;

async function echo(proxy, text) {
  const socket = net.connect(Number(proxy.listen.split(":")[1]), "127.0.0.1");
  let heard = "";
  socket.on("data", (data) => (heard += data)).end(text);
  await once(socket, "close");
  return heard;
}

assert.equal((await toxiproxy.getVersion()).includes("2.12.0"), true);
let proxy = await toxiproxy.createProxy({ name: "echo", listen: "localhost:0", upstream });
assert.equal(await echo(proxy, "hello"), "hello");
await assert.rejects(toxiproxy.createProxy({ name: "echo", listen: "localhost:0", upstream }));

let toxic = await proxy.addToxic({
  name: "cut",
  type: "limit_data",
  stream: "downstream",
  toxicity: 1,
  attributes: { bytes: 2 },
});
assert.equal(await echo(proxy, "hello"), "he");
toxic = await toxic.update({ ...toxic.toJson(), attributes: { bytes: 4 } });
assert.equal(await echo(proxy, "hello"), "hell");
assert.deepEqual((await proxy.getToxic("cut")).attributes, { bytes: 4 });
assert.equal((await toxiproxy.get("echo")).listen, proxy.listen);
await toxic.remove();
assert.equal(await echo(proxy, "hello"), "hello");

await proxy.addToxic({ type: "timeout", attributes: { timeout: 0 } });
proxy = await proxy.update({ enabled: false, listen: proxy.listen, upstream });
await assert.rejects(echo(proxy, "hello"), { code: "ECONNREFUSED" });
await toxiproxy.reset();
assert.equal(await echo(proxy, "hello"), "hello");

const { second } = await toxiproxy.populate([{ name: "second", listen: "127.0.0.1:0", upstream }]);
assert.equal(await echo(second, "hello"), "hello");
assert.deepEqual(Object.keys(await toxiproxy.getAll()), ["echo", "second"]);
await proxy.remove();
await assert.rejects(toxiproxy.get("echo"));
console.log("done");

// For the benchmark: scrolls and filters a full list while requests pour in, and prints what that was like.
// Arguments: the page's link, the proxy's port, and a URL to ask for.
import http from "node:http";
import { chromium } from "playwright-core";

const [link, port, url] = process.argv.slice(2);
const agent = new http.Agent({ keepAlive: true, maxSockets: 8 });
let sent = 0;
const send = () =>
  http.get({ agent, port, host: "127.0.0.1", path: `${url}?n=${++sent}` }, (response) => response.resume());

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-background-networking", "--no-proxy-server"],
});
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
while (sent < 10_000) send();
await page.goto(link);
await page.getByText("10,000 requests").waitFor();
const start = Date.now();
setInterval(() => {
  while (sent < 10_000 + Date.now() - start) send();
}, 10);

const figures = await page.evaluate(`(async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const quantile = (times, share) => times.sort((a, b) => a - b)[Math.floor(times.length * share)].toFixed(0);
  const list = document.querySelector(".requests");
  const frames = [];
  for (let last = await frame(); frames.length < 400; ) {
    list.scrollTop -= 60;
    const now = await frame();
    frames.push(now - last);
    last = now;
  }
  const keys = [];
  const filter = document.querySelector("[type=search]");
  for (let turn = 0; turn < 60; ++turn) {
    const before = performance.now();
    filter.value = "n=1234".slice(0, turn % 7);
    filter.dispatchEvent(new Event("input"));
    await frame();
    await new Promise((resolve) => setTimeout(resolve));
    keys.push(performance.now() - before);
  }
  return [frames, keys].flatMap((times) => [quantile(times, 0.5), quantile(times, 0.95)]);
})()`);
console.log(...figures);
await browser.close();
process.exit();

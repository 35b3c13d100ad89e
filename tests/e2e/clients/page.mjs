// Uses the web page as a person would. Arguments: the test's name, the page's link, the proxy's port and an origin's URL.
// With $SCREENSHOTS it also saves each view there, in both themes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { chromium } from "playwright-core";

const [name, link, proxyPort, origin] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-background-networking", "--no-proxy-server"],
});
const context = await browser.newContext({
  viewport: { width: 1280, height: 720 },
  permissions: ["clipboard-read", "clipboard-write"],
});
context.setDefaultTimeout(20_000);
const troubles = [];
context.on("weberror", (error) => troubles.push(error.error()));
context.on("console", (message) => /Content Security|Trusted/.test(message.text()) && troubles.push(message.text()));
context.on(
  "request",
  (request) => new URL(request.url()).origin === new URL(link).origin || troubles.push(request.url()),
);
const page = await context.newPage();
await page.goto(link);

const button = (label, on = page) => on.getByRole("button", { name: label, exact: true });
const tab = (label, on = page) => on.getByRole("tab", { name: label }).click();
const field = (label, on = page) => on.getByLabel(label, { exact: true });
const see = (text, on = page) => on.getByText(text).first().waitFor();
const row = (number) => page.locator(`#request-${number}`);
const clipboard = () => page.evaluate("navigator.clipboard.readText()");

async function flip(label, on = page) {
  const toggle = on.getByRole("switch", { name: label, exact: true });
  const before = await toggle.getAttribute("aria-checked");
  await toggle.click();
  await toggle.and(page.locator(`:not([aria-checked=${before}])`)).waitFor();
}

async function save(on = page) {
  await button("Save", on).click();
  await button("Save", on).waitFor({ state: "detached" });
}

async function shot(view) {
  for (const colorScheme of process.env.SCREENSHOTS ? ["dark", "light"] : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${view}-${colorScheme}.png` });
  }
}

/** Through the proxy. */
async function fetchAsApp(path, body, headers = {}) {
  const request = http.request({
    port: proxyPort,
    host: "127.0.0.1",
    path: origin + path,
    method: body ? "POST" : "GET",
    headers: { host: new URL(origin).host, ...headers },
  });
  try {
    const [response] = await once(request.end(body), "response");
    return `${response.statusCode} ${Buffer.concat(await response.toArray())}`;
  } catch (error) {
    return error.code;
  }
}

function api(method, path, body) {
  const headers = { authorization: `Bearer ${new URL(link).hash.split("=")[1]}` };
  return fetch(`${new URL(link).origin}/api/${path}`, { method, body, headers }).then((response) => response.text());
}

const ORDER = JSON.stringify({ query: "mutation CreateOrder { order(item: 7) { id } }" });

const tests = {
  async "two clicks"() {
    await see("No traffic yet");
    assert.equal(page.url().includes("token"), false);
    await shot("empty");
    for (const path of ["/v1/catalog", "/v1/users/me", "/v1/cart/1041"]) await fetchAsApp(path);
    await fetchAsApp("/graphql", ORDER);
    await row(4).click({ button: "right" });
    await shot("menu");
    await page.getByRole("menuitem", { name: "Simulate a Failure…" }).click();
    await see("Would match 1 of 4 captured requests");
    assert.deepEqual([await field("Status").inputValue(), await field("N").inputValue()], ["503", "2"]);
    await flip("Fail CreateOrder");
    for (const status of ["503", "503", "200"]) assert.equal((await fetchAsApp("/graphql", ORDER)).slice(0, 3), status);
    await see("3 matched, 2 broken", field("Faults"));
    await shot("editor");

    await tab("Log");
    await see("Let through (not its turn)");
    assert.deepEqual(await page.locator("tbody td:nth-child(4)").allInnerTexts(), [
      "Let through (not its turn)",
      "Answered 503",
      "Answered 503",
    ]);
    assert.equal(await page.locator("tbody td.bad").count(), 2);
    await shot("log");
    await page.locator("tbody tr").nth(1).dblclick();
    await row(6).and(page.locator("[aria-selected=true]")).waitFor();
    assert.equal(await page.getByRole("row").filter({ hasText: "Failure Scenario" }).count(), 2);
    assert.match(await row(7).innerText(), /CreateOrder[^]*200/);

    await page.keyboard.press("Control+Alt+F");
    await button("Reset Counts").click();
    await see("0 matched, 0 broken", field("Faults"));
    await tab("YAML");
    await button("Copy").click();
    await see("Copied.");
    assert.match(await clipboard(), /when: \{first: 2\}/);
    await shot("yaml");
  },

  async traffic() {
    const limited = {
      match: { path: "/v1/search" },
      when: { first: 2 },
      fault: { http_status: 429, response_headers: { "Retry-After": 5 } },
    };
    const experiments = [
      limited,
      { match: { path: "/v1/pay" }, fault: "reset" },
      { match: { path: "/v1/report" }, fault: "timeout" },
    ];
    await api("POST", "scenarios?on=true", JSON.stringify({ name: "Bad day", experiments }));
    for (const path of [
      "/v1/catalog",
      "/events",
      "/v1/search?q=tea",
      "/v1/search?q=tea",
      "/v1/search?q=tea",
      "/v1/pay",
    ])
      await fetchAsApp(path);
    await fetchAsApp("/graphql", ORDER, { authorization: "Bearer hunter2", "x-note": "it's" });
    void fetchAsApp("/v1/report");
    await see('Connection reset by failure scenario "Bad day"');
    await see("Timed out: no answer for 30 s", row(8));

    await row(1).click();
    assert.match(await page.locator("pre.body").innerText(), /\n {2}"id": 12345678901234567890,\n/);
    await shot("traffic");
    await page.keyboard.press("ArrowDown");
    await tab("Events");
    assert.deepEqual(await page.locator(".events li").allInnerTexts(), ["data: one", "data: two"]);
    await shot("events");
    await row(4).click();
    await tab("Findings (1)");
    await see("ignored-retry-after");
    await shot("findings");

    await page.keyboard.press("/");
    await page.keyboard.type("v1 -search");
    await see("3 shown");
    await field("Filter").fill("");
    await tab("Broken");
    await see("4 shown");
    await tab("All");

    await row(7).click();
    await page.keyboard.press("c");
    await see("Copied.");
    const command = await clipboard();
    assert.match(command, /Bearer REDACTED|authorization: REDACTED/);
    assert.match(execFileSync("sh", ["-c", `${command} -s`]).toString(), /CreateOrder/);
    await page.keyboard.press("r");
    await row(9).and(page.locator("[aria-selected=true]")).waitFor();
    await button("Compose from this").click();
    assert.equal(await field("Body").inputValue(), ORDER);
    await field("URL").fill("nonsense");
    await button("Send").click();
    await page.getByRole("alert").filter({ hasText: "URL" }).waitFor();
    await field("URL").fill(`${origin}/v1/other`);
    await shot("compose");
    await button("Send").click();
    await see("/v1/other", row(10));
    await button("Clear").click();
    await row(1).waitFor({ state: "detached" });
  },

  async editor() {
    const kept = "{id: 12345678901234567890, rate: 1.0}";
    await api(
      "POST",
      "scenarios",
      `{name: Kept, requires: {platform: linux}, experiments: [{Match: {host: a.test}, fault: {response_patch: ${kept}}, expect: {recovers: true}}]}`,
    );
    await tab("Failure Scenarios");
    await field("Method").pressSequentially("GET, POST");
    await field("Probability").fill("often");
    await page
      .locator(".field", { has: field("Probability") })
      .getByRole("alert")
      .waitFor();
    assert.equal(await button("Save").isDisabled(), true);
    await shot("error");
    await field("Probability").fill("50%");
    await save();
    const { yaml } = JSON.parse(await api("GET", "scenarios/Kept"));
    for (const text of [kept, "platform: linux", "recovers: true", "host: a.test", "[GET, POST]", "50%"])
      assert.ok(yaml.includes(text), yaml);

    await fetchAsApp("/v1/a", "", { "x-version": "4" });
    await fetchAsApp("/v1/b");
    await button("Add").click();
    await page.getByRole("radio", { name: /Server down/ }).check();
    await shot("templates");
    await button("Create").click();
    await see("Would match 2 of 2");
    await button("Add a condition").click();
    await field("Condition's name").fill("X-Version");
    await field("Condition's value").fill("4");
    await see("Would match 1 of 2");
    await field("Fault").selectOption("Connection reset");
    await field("Trigger").selectOption("Only the Nth time");
    await button("Add a fault").click();
    await field("Fault").selectOption("Delay only");
    await field("Delay first").fill("1ms");
    await field("Name").fill("Second time");
    await save();
    await flip("Second time");
    for (const result of ["200", "ECO", "200"])
      assert.equal((await fetchAsApp("/v1/a", "", { "x-version": "4" })).slice(0, 3), result);
    await button("Move up").click();
    await see("Second time", page.locator("nav li").first());
    page.once("dialog", (dialog) => dialog.accept());
    await button("Delete").click();
    await page.getByRole("switch", { name: "Second time" }).waitFor({ state: "detached" });
  },

  async "two tabs"() {
    await api("POST", "scenarios", "{name: Shared, experiments: [{match: {url: a.test}, fault: reset}]}");
    const other = await context.newPage();
    await other.goto(new URL(link).origin);
    const { version } = JSON.parse(await api("GET", "scenarios/Shared"));
    for (const [one, url] of [
      [page, "mine.test"],
      [other, "theirs.test"],
    ]) {
      await tab("Failure Scenarios", one);
      await field("URL pattern", one).fill(url);
    }
    await save(other);
    await see("This has been changed elsewhere");
    assert.equal(await button("Save").isDisabled(), true);
    assert.match(
      await api("PUT", `scenarios/Shared?version=${version}`, "experiments: [{match: {url: b}, fault: reset}]"),
      /has been changed/,
    );
    await shot("conflict");
    await button("Overwrite with mine").click();
    await see("on mine.test", other);
  },

  async rules() {
    await tab("Rules");
    await shot("no-rules");
    const edits = {
      "Block List": [() => field("Status").fill("451"), /^451/],
      Rewrite: [() => field("Status").fill("202"), /^202/],
      "Map Local": [() => field("Body").fill("local"), /^200 local$/],
      "Network Conditions": [() => field("Preset").selectOption("Custom"), /^200/],
    };
    for (const [kind, [edit, expected]] of Object.entries(edits)) {
      await button("Add").click();
      await page.getByRole("menuitem", { name: kind }).click();
      await see(kind, page.locator(".title"));
      await field("URL pattern").fill(`*/${kind[0]}`);
      await edit();
      await save();
      await flip(kind);
      assert.match(await fetchAsApp(`/${kind[0]}`), expected);
      await shot(`rule-${kind[0]}`);
    }
    assert.equal(await button("4 tools on").getAttribute("title"), Object.keys(edits).join(", "));
    await button("4 tools on").click();
    await flip("Block List", field("Tools"));
    assert.match(await fetchAsApp("/B"), /^200/);
    await shot("tools");
    await page.keyboard.press("Escape");

    const [download] = await Promise.all([page.waitForEvent("download"), button("Export Rules…").click()]);
    const exported = fs.readFileSync(await download.path(), "utf8");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Import Rules…").click()]);
    await chooser.setFiles({
      name: "rules.yaml",
      mimeType: "text/yaml",
      buffer: Buffer.from(exported.replace("451", "418")),
    });
    await see("Imported 1; 3 already here");
    await see("Block List 2");
  },

  async "hostile bodies"() {
    const markup = "<img src=x onerror=document.title=1><script>document.title=1</script>";
    await fetchAsApp("/page?<b>bold</b>", markup, { "x-markup": markup });
    await fetchAsApp("/binary");
    await fetchAsApp("/huge");
    await row(1).click();
    await see(markup, page.locator("pre.body"));
    assert.deepEqual([await page.title(), await page.locator("body :is(img, script)").count()], ["mishap", 0]);
    await row(2).click();
    await see("00 01 02 03");
    await shot("binary");
    await row(3).click();
    await button("Show more").click();
    await assert.rejects(page.evaluate("document.body.innerHTML = 'x'"), /Trusted/);
    troubles.length = 0;
  },

  /** The test stops the server when it reads a line, and starts another when it reads the next. */
  async reconnecting() {
    await see("No traffic yet");
    console.log("stop");
    await see("The connection to mishap was lost");
    await shot("lost");
    console.log("start");
    await page.getByRole("alert").waitFor({ state: "detached" });
    await fetchAsApp("/again");
    await see("/again");
    await page.evaluate("localStorage.clear()");
    await page.reload();
    await see("This page needs its token");
  },
};

await tests[name]();
await browser.close();
assert.deepEqual(troubles, []);
process.exit();

// Keeps the store up to date with the server, and finds the server again when it has been lost.
import { ApiError, call, readEvents, send, type Finding, type Rule, type Scenario, type Summary } from "./api";
import { state, update, type Row } from "./store";

const MOST_ROWS = 10_000;
const ROWS_EVERY_MS = 80;
const RETRY_MS = 1000;

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Runs `work` now; or if it is running or has just run, once more afterwards. A lost server is noticed elsewhere. */
function throttled(restMs: number, work: () => Promise<void>): () => void {
  let busy = false;
  let wanted = false;
  const run = async (): Promise<void> => {
    for (busy = true; wanted; await pause(restMs)) {
      wanted = false;
      await work().catch(() => {});
    }
    busy = false;
  };
  return () => {
    wanted = true;
    if (!busy) void run();
  };
}

function toRow(summary: Summary): Row {
  const [, host = "", path = ""] = /^\w+:\/\/([^/]*)(.*)$/s.exec(summary.url) ?? [];
  const { number, method, url, status, app, operations, scenario, failure } = summary;
  const words = [`#${number}`, method, url.slice(0, 2000), status, app, ...operations, scenario, failure]
    .join(" ")
    .toLowerCase();
  return { ...summary, host, path: path.slice(0, 2000), words };
}

export function addRows(summaries: Summary[]): void {
  if (summaries.length === 0) return;
  const rows = state.rows.slice();
  for (const summary of summaries) {
    const before = rows.findLastIndex((row) => row.number <= summary.number);
    const known = rows[before];
    if (known?.number !== summary.number) rows.splice(before + 1, 0, toRow(summary));
    else if (known.in_flight) rows[before] = toRow(summary);
  }
  update({ rows: rows.slice(-MOST_ROWS) });
}

export async function loadTools(): Promise<void> {
  const [scenarios, rules] = await Promise.all([call<Scenario[]>("GET", "scenarios"), call<Rule[]>("GET", "rules")]);
  update({ scenarios, rules, matches: state.matches + 1 });
}

let arrived: Summary[] = [];
const showArrived = throttled(ROWS_EVERY_MS, async () => addRows(arrived.splice(0)));
const refreshTools = throttled(200, loadTools);
const refreshFindings = throttled(1000, async () => {
  const judged = await call<{ findings: Finding[]; broken_expectations: Finding[] }>("GET", "findings");
  update({ findings: [...judged.broken_expectations, ...judged.findings] });
});
/** No event tells of these. */
const refreshSlowOnes = throttled(0, async () => {
  addRows(await call<Summary[]>("GET", "traffic?in_flight=true"));
  if (state.rows.length === 0) update({ status: await call("GET", "status") });
});

function take(name: string, data: string): void {
  if (name === "request") {
    arrived.push(JSON.parse(data) as Summary);
    showArrived();
    refreshFindings();
    return;
  }
  if (name === "clear") {
    arrived = [];
    update({ rows: [], findings: [] });
  }
  if (name === "change") update({ revision: state.revision + 1 });
  refreshTools();
}

async function listen(signal: AbortSignal): Promise<void> {
  // The stream first, so that nothing falls between the list and it.
  const stream = await send("GET", "events", undefined, signal);
  const [status, summaries] = await Promise.all([
    call<typeof state.status>("GET", "status"),
    call<Summary[]>("GET", "traffic"),
  ]);
  arrived = [];
  update({ connection: "open", status, rows: summaries.map(toRow) });
  refreshFindings();
  await readEvents(stream, take);
}

export async function stayConnected(): Promise<void> {
  setInterval(() => state.connection === "open" && refreshSlowOnes(), 1000);
  for (; ; await pause(RETRY_MS)) {
    const ending = new AbortController();
    const error: unknown = await listen(ending.signal).catch((thrown: unknown) => thrown);
    ending.abort();
    update({ connection: error instanceof ApiError && error.status === 401 ? "refused" : "lost" });
  }
}

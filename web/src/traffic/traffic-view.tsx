import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { call, send } from "../api";
import { attempt, hasFailed, state, update, type Row } from "../store";
import { download, Tabs } from "../widgets";
import { DetailPane } from "./detail-pane";
import { RequestList } from "./request-list";
import { Welcome } from "./welcome";

/** Every word has to be there; one that starts with a minus must not be. */
function filtered(rows: Row[], accused: Set<number>): Row[] {
  const words = state.filter
    .toLowerCase()
    .split(/\s+/)
    .filter((word) => word !== "" && word !== "-");
  const passes = {
    all: () => true,
    broken: (row: Row) => row.scenario !== null,
    failed: hasFailed,
    findings: (row: Row) => accused.has(row.number),
  }[state.only];
  return rows.filter(
    (row) =>
      passes(row) &&
      words.every((word) => (word.startsWith("-") ? !row.words.includes(word.slice(1)) : row.words.includes(word))),
  );
}

async function clear(): Promise<void> {
  await call("DELETE", "traffic");
  update({ request: null });
}

async function exportHar(): Promise<void> {
  download("mishap.har", await (await send("GET", "traffic.har")).blob());
}

export function TrafficView(): VNode {
  const { rows, filter, only, findings, request } = state;
  const search = useRef<HTMLInputElement>(null);
  const accused = useMemo(() => new Set(findings.flatMap((finding) => finding.requests)), [findings]);
  const shown = useMemo(() => filtered(rows, accused), [rows, filter, only, accused]);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "/" || (event.target as Element).matches("input, textarea")) return;
      event.preventDefault();
      search.current?.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <main class="column">
      <div class="toolbar">
        <input
          ref={search}
          type="search"
          aria-label="Filter"
          placeholder="Filter: orders 503 -health"
          title="/"
          value={filter}
          onInput={(event) => update({ filter: event.currentTarget.value })}
        />
        <Tabs
          tabs={[
            ["all", "All"],
            ["broken", "Broken"],
            ["failed", "Failed"],
            ["findings", "Findings"],
          ]}
          chosen={only}
          choose={(id) => update({ only: id })}
        />
        <span class="grow dim">{shown.length < rows.length && `${shown.length.toLocaleString("en")} shown`}</span>
        <button type="button" onClick={() => update({ composing: { method: "GET", url: "", headers: "", body: "" } })}>
          Compose…
        </button>
        <button type="button" onClick={() => attempt(exportHar)}>
          Export HAR…
        </button>
        <button type="button" onClick={() => attempt(clear)}>
          Clear
        </button>
      </div>
      <div class="split">
        {rows.length > 0 ? <RequestList rows={shown} accused={accused} /> : state.connection === "open" && <Welcome />}
        {request !== null && <DetailPane key={request} number={request} />}
      </div>
    </main>
  );
}

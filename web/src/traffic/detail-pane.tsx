import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, messageOf, type Content, type Detail, type Finding, type Header } from "../api";
import { formatTime } from "../format";
import { showRequest, state, update } from "../store";
import { Tabs, useLoaded } from "../widgets";
import { actionsFor } from "./actions";
import { Body, Events, isEventStream } from "./body";

type Tab = "request" | "response" | "events" | "findings";
/** It stays as the user goes from one request to the next. */
let latestTab: Tab = "response";

function Message({ line, headers, content }: { line: string; headers: Header[]; content?: Content }): VNode {
  return (
    <>
      <h3>{line}</h3>
      <dl>{headers.slice(0, 500).map(({ name, value }) => [<dt>{name}</dt>, <dd>{value}</dd>])}</dl>
      {content && content.size > 0 && <Body content={content} />}
    </>
  );
}

function FindingCard({ finding }: { finding: Finding }): VNode {
  return (
    <div class="finding">
      <h3 class="warning">{finding.remedy ? finding.kind : `expected ${finding.kind}`}</h3>
      <p>{finding.message}</p>
      {finding.timeline.attempts.map(({ request, start_ms, result }) => (
        <button type="button" class="quiet" onClick={() => showRequest(request)}>
          +{(start_ms / 1000).toFixed(3)} s #{request} {result}
        </button>
      ))}
      <p class="dim">{finding.remedy}</p>
    </div>
  );
}

function Contents({ detail }: { detail: Detail }): VNode {
  const [wanted, setWanted] = useState(latestTab);
  const { request, response, scenario, fault, failure } = detail;
  const findings = state.findings.filter((finding) => finding.requests.includes(detail.number));
  const tabs: [Tab, string][] = [
    ["request", "Request"],
    ["response", "Response"],
  ];
  if (response && isEventStream(response.content)) tabs.push(["events", "Events"]);
  if (findings.length > 0) tabs.push(["findings", `Findings (${findings.length})`]);
  const tab = tabs.some(([id]) => id === wanted) ? wanted : "response";
  return (
    <>
      <p class="url">
        <b>{detail.method}</b> {detail.url}
      </p>
      <p class="dim">
        {[
          detail.app,
          new Date(detail.time).toLocaleTimeString(),
          formatTime(detail.duration_ms),
          ...detail.rules.map((rule) => `rule ${rule}`),
        ]
          .filter(Boolean)
          .join(" · ")}
      </p>
      {(failure ?? fault) !== null && (
        <p class="callout">
          {failure ?? fault}
          {scenario !== null && (
            <button type="button" class="quiet" onClick={() => update({ view: "scenarios", scenario })}>
              Failure Scenario: {scenario}
            </button>
          )}
        </p>
      )}
      <Tabs tabs={tabs} chosen={tab} choose={(id) => setWanted((latestTab = id))} />
      {tab === "request" && <Message line={request.httpVersion} headers={request.headers} content={request.postData} />}
      {tab === "response" && response && (
        <Message
          line={`${response.httpVersion} ${detail.status} ${response.statusText}`}
          headers={response.headers}
          content={response.content}
        />
      )}
      {tab === "response" && !response && (
        <h3 class="dim">{detail.in_flight ? "No response yet." : "There was no response."}</h3>
      )}
      {tab === "events" && response && <Events content={response.content} />}
      {tab === "findings" && findings.map((finding) => <FindingCard finding={finding} />)}
    </>
  );
}

export function DetailPane({ number }: { number: number }): VNode {
  const row = state.rows.find((one) => one.number === number);
  const { value, error } = useLoaded(
    () => call<Detail>("GET", `traffic/${number}`),
    [row?.in_flight && row.duration_ms],
  );
  return (
    <aside class="detail" aria-label={`Request ${number}`}>
      <div class="line">
        {actionsFor(number).map(([label, act, key]) => (
          <button type="button" title={`${key?.toUpperCase()} in the list`} onClick={act}>
            {label}
          </button>
        ))}
        <span class="grow" />
        <button type="button" class="quiet" aria-label="Close" onClick={() => update({ request: null })}>
          ✕
        </button>
      </div>
      {value && <Contents detail={value} />}
      {error !== undefined && <p class="bad">{messageOf(error)}</p>}
    </aside>
  );
}

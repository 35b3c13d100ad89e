import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, pathOf, type LogEvent } from "../api";
import { showRequest, state } from "../store";
import { useLoaded } from "../widgets";

const PORTION = 200;

export function Log({ name }: { name: string }): VNode {
  const [limit, setLimit] = useState(PORTION);
  const events = useLoaded(
    () => call<LogEvent[]>("GET", `${pathOf("scenarios", name)}/log?limit=${limit}`),
    [state.matches, limit],
  ).value;
  if (events?.length === 0) return <p class="empty dim">Nothing has matched since it was switched on.</p>;
  return (
    <div class="scrolls">
      <table aria-label="Log">
        <thead>
          <tr>
            {["#", "Match", "Fault", "Result", ""].map((heading) => (
              <th>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {events?.map(({ request, connection, match, experiment, fired, result, method, url }) => (
            <tr onDblClick={() => request !== null && showRequest(request)}>
              <td class="dim">{request ?? `c${connection}`}</td>
              <td>
                {match} <span class="dim">{`${method} ${url}`}</span>
              </td>
              <td>{experiment}</td>
              <td class={fired ? "bad" : "dim"}>{result}</td>
              <td>
                {request !== null && (
                  <button type="button" class="quiet" onClick={() => showRequest(request)}>
                    Show Request
                  </button>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {events?.length === limit && (
        <button type="button" onClick={() => setLimit(limit + PORTION)}>
          Show older
        </button>
      )}
    </div>
  );
}

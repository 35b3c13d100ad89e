import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Content } from "../api";
import { formatSize, prettify } from "../format";

/** Laying out more than this at once would be felt. */
const PORTION = 50_000;
const MOST_EVENTS = 500;
const BYTES_SHOWN = 768;

function hexDump(base64: string): string {
  const bytes = [...atob(base64.slice(0, (BYTES_SHOWN / 3) * 4))].map((char) => char.charCodeAt(0));
  const lines = [];
  for (let at = 0; at < bytes.length; at += 12) {
    const some = bytes.slice(at, at + 12);
    const letters = some.map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·")).join("");
    lines.push(
      `${at.toString(16).padStart(4, "0")}  ${some
        .map((byte) => byte.toString(16).padStart(2, "0"))
        .join(" ")
        .padEnd(35)}  ${letters}`,
    );
  }
  return lines.join("\n");
}

export const isEventStream = (content: Content): boolean =>
  !content.encoding && /event-stream|ndjson|jsonl/i.test(content.mimeType);

export function Events({ content }: { content: Content }): VNode {
  const events = useMemo(
    () =>
      content.text
        .split(/event-stream/i.test(content.mimeType) ? /\r?\n\r?\n/ : "\n")
        .filter((event) => event.trim() !== ""),
    [content],
  );
  return (
    <>
      <ol class="events">
        {events.slice(0, MOST_EVENTS).map((event) => (
          <li>{event.slice(0, 2000)}</li>
        ))}
      </ol>
      {events.length > MOST_EVENTS && <p class="dim">{events.length - MOST_EVENTS} more are in the response’s body.</p>}
    </>
  );
}

export function Body({ content }: { content: Content }): VNode {
  const [limit, setLimit] = useState(PORTION);
  const text = useMemo(() => (content.encoding ? hexDump(content.text) : prettify(content.text)), [content]);
  return (
    <>
      <h3>
        Body{" "}
        <span class="dim">
          {[formatSize(content.size), content.encoding && "not text", content.comment].filter(Boolean).join(" · ")}
        </span>
      </h3>
      <pre class="body">{text.slice(0, limit)}</pre>
      {text.length > limit && (
        <button type="button" onClick={() => setLimit(limit + PORTION)}>
          Show more
        </button>
      )}
    </>
  );
}

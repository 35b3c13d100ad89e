export function formatSize(bytes: number): string {
  return bytes < 1000
    ? `${bytes} B`
    : bytes < 1e6
      ? `${(bytes / 1e3).toFixed(1)} kB`
      : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function formatTime(ms: number): string {
  return ms < 10
    ? `${ms.toFixed(ms < 1 ? 2 : 1)} ms`
    : ms < 1000
      ? `${Math.round(ms)} ms`
      : `${(ms / 1000).toFixed(1)} s`;
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const isMac = navigator.userAgent.includes("Mac");

/** A JSON text's strings, its punctuation, and whatever lies between. */
export const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/g;

/** Indents JSON without parsing its numbers, which would round them. Any other text is left as it is. */
export function prettify(text: string): string {
  const DEEPEST = 40;
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  let previous = "";
  let pretty = "";
  for (const [token] of text.matchAll(JSON_TOKEN)) {
    const opened = previous === "{" || previous === "[";
    const closes = token === "}" || token === "]";
    depth += Number(opened) - Number(closes);
    if (opened !== closes || previous === ",") pretty += "\n" + "  ".repeat(Math.min(depth, DEEPEST));
    pretty += token === ":" ? ": " : token;
    previous = token;
  }
  return pretty;
}

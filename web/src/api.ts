// The control API: its types, and calls to it.

export interface Summary {
  number: number;
  time: string;
  app: string | null;
  method: string;
  url: string;
  operations: string[];
  status: number | null;
  size: number;
  duration_ms: number;
  in_flight: boolean;
  scenario: string | null;
  fault: string | null;
  failure: string | null;
  rules: string[];
}

export interface Header {
  name: string;
  value: string;
}

export interface Content {
  size: number;
  mimeType: string;
  text: string;
  encoding?: string;
  comment?: string;
}

export interface Detail extends Summary {
  request: { httpVersion: string; headers: Header[]; postData?: Content };
  response: { httpVersion: string; statusText: string; headers: Header[]; content: Content } | null;
}

export interface Scenario {
  name: string;
  description: string;
  on: boolean;
  saved: boolean;
  toxiproxy: boolean;
  experiments: { name: string; position: number; match: string; when: string; matched: number; fired: number }[];
}

export type RuleKind = "block" | "rewrite" | "map_local" | "network";

export interface Rule {
  name: string;
  kind: RuleKind;
  match: string;
  on: boolean;
}

export interface LogEvent {
  request: number | null;
  connection: number | null;
  match: number;
  experiment: string;
  fired: boolean;
  result: string;
  method: string;
  url: string;
}

export interface Finding {
  kind: string;
  message: string;
  remedy?: string;
  requests: number[];
  timeline: { attempts: { request: number; start_ms: number; result: string }[] };
}

export type Collection = "scenarios" | "rules";

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The link has the token after its #, which is never sent. It is kept, so that a new tab works too. */
function token(): string {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    localStorage.setItem("token", given);
    history.replaceState(null, "", "/");
  }
  return localStorage.getItem("token") ?? "";
}

export async function send(method: string, path: string, body?: BodyInit, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(`/api/${path}`, {
    method,
    body,
    signal,
    headers: { authorization: `Bearer ${token()}` },
  });
  if (!response.ok) throw new ApiError(response.status, ((await response.json()) as { error: string }).error);
  return response;
}

export async function call<T>(method: string, path: string, body?: object): Promise<T> {
  return (await send(method, path, body && JSON.stringify(body))).json() as Promise<T>;
}

export const pathOf = (collection: Collection, name: string): string => `${collection}/${encodeURIComponent(name)}`;

export const messageOf = (error: unknown): string =>
  error instanceof ApiError ? error.message : "mishap cannot be reached.";

/** Gives each server-sent event to `take`, until the stream ends. EventSource could not send the token. */
export async function readEvents(stream: Response, take: (name: string, data: string) => void): Promise<void> {
  const reader = stream.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", piece; (piece = await reader?.read()) && !piece.done;) {
    const blocks = (rest + piece.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks)
      take(
        block.slice("event: ".length, block.indexOf("\n")),
        block.slice(block.indexOf("\ndata: ") + "\ndata: ".length),
      );
  }
}

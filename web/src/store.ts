// What the page knows of the server, and what it is showing.
import { useEffect, useState } from "preact/hooks";
import { messageOf, type Finding, type Rule, type Scenario, type Summary } from "./api";

export interface Row extends Summary {
  host: string;
  path: string;
  /** All that the filter looks in, in lower case. */
  words: string;
}

export interface Composed {
  method: string;
  url: string;
  headers: string;
  body: string;
}

export type View = "traffic" | "scenarios" | "rules";

export const state = {
  connection: "connecting" as "connecting" | "open" | "lost" | "refused",
  status: { proxy_port: 0, ca: "", problems: {} as Record<string, number> },
  /** In the order of their numbers. */
  rows: [] as Row[],
  scenarios: [] as Scenario[],
  rules: [] as Rule[],
  findings: [] as Finding[],
  /** These go up when definitions have changed, and when anything has matched. */
  revision: 0,
  matches: 0,

  view: "traffic" as View,
  filter: "",
  only: "all" as "all" | "broken" | "failed" | "findings",
  request: null as number | null,
  scenario: null as string | null,
  rule: null as string | null,
  composing: null as Composed | null,
  notice: null as { text: string; bad: boolean } | null,
};

const listeners = new Set<() => void>();

export function update(changes: Partial<typeof state>): void {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

/** Renders the component again after each update. */
export function useUpdates(): void {
  const [, setTick] = useState(0);
  useEffect(() => {
    const rerender = (): void => setTick((tick) => tick + 1);
    listeners.add(rerender);
    rerender();
    return () => void listeners.delete(rerender);
  }, []);
}

/** For what the user has asked for: shows the error, or the sentence that the action gives. */
export async function attempt(action: () => Promise<unknown>): Promise<void> {
  try {
    const result = await action();
    update({ notice: typeof result === "string" ? { text: result, bad: false } : null });
  } catch (error) {
    update({ notice: { text: messageOf(error), bad: true } });
  }
}

export function showRequest(number: number): void {
  update({ view: "traffic", request: number, filter: "", only: "all" });
}

export const hasFailed = (row: Row): boolean => row.failure !== null || (row.status ?? 0) >= 400;

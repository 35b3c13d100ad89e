import type { VNode } from "preact";
import { DEFAULTED, LIST, NUMBER, PAIRS, TEXT, type Codec } from "../editing/codecs";
import { get, isMapping, set, textOf, type Path, type Value } from "../editing/document";
import { DraftContext, useDraftContext } from "../editing/draft";
import { Check, Choice, Field, Labelled, Problem } from "../editing/fields";

interface Kind {
  label: string;
  /** The first is the one that names the fault, and starts as `start`. */
  fields: { key: string; label?: string; hint?: string; codec?: Codec; lines?: number }[];
  start: Value;
  /** It can let the origin do the work first. */
  answers?: boolean;
}

const simple = (label: string, key: string, field: string, start: string | number, answers = false): Kind => ({
  label,
  fields: [{ key, label: field, hint: String(start), codec: DEFAULTED }],
  start,
  answers,
});

const KINDS: Kind[] = [
  {
    label: "Error response",
    fields: [
      { key: "http_status", label: "Status", hint: "503", codec: DEFAULTED },
      { key: "response_headers", label: "Headers", hint: "Retry-After: 1", codec: PAIRS, lines: 2 },
      { key: "response_body", label: "Body", hint: "A JSON error", lines: 2 },
    ],
    start: 503,
    answers: true,
  },
  simple("Timeout", "timeout", "Close after", "30s", true),
  { label: "Connection reset", fields: [{ key: "reset" }], start: true, answers: true },
  simple("Dropped response", "drop", "Drop after", "50%"),
  simple("Slow response", "trickle", "Rate", "2048B/s"),
  simple("Truncated body", "truncate", "Keep", "50%"),
  { label: "Stale data", fields: [{ key: "stale" }], start: true },
  {
    label: "Stream cut off",
    fields: [
      { key: "stream_cutoff_tokens", label: "After events", codec: DEFAULTED },
      { key: "cut", label: "Ending", hint: "abrupt; or clean, error" },
    ],
    start: 5,
  },
  simple("Stream stalls", "stall_after", "After events", 5),
  simple("Patched JSON", "response_patch", "Merge patch", '{"total": 0}'),
  {
    label: "gRPC error",
    fields: [
      { key: "grpc_status", label: "gRPC status", codec: DEFAULTED },
      { key: "grpc_message", label: "Message" },
    ],
    start: "UNAVAILABLE",
    answers: true,
  },
  {
    label: "TLS failure",
    fields: [{ key: "tls", label: "Handshake", hint: "expired, wrong-host, untrusted or stall", codec: DEFAULTED }],
    start: "expired",
  },
  { label: "Delay only", fields: [], start: "3s" },
];

function WhatGoesWrong({ path }: { path: Path }): VNode {
  const draft = useDraftContext();
  const fault = draft.get(path);
  // Files may write `false` for a fault that is not there, and faultkit's write 0 for these two.
  const unset = (key: string): Value => (["http_status", "stream_cutoff_tokens"].includes(key) ? 0 : false);
  const isSet = (key: string): boolean => ![undefined, false, unset(key)].includes(get(fault, [key]));
  const kind = KINDS.findLast(({ fields }) => fields.some(({ key }) => isSet(key))) ?? KINDS[KINDS.length - 1];
  const choose = (label: string): void => {
    const next = KINDS.find((one) => one.label === label);
    if (!next) return;
    const kept = {
      delay: get(fault, ["delay"]),
      after_origin: next.answers ? get(fault, ["after_origin"]) : undefined,
    };
    draft.set(
      path,
      Object.entries(kept).reduce<Value | undefined>(
        (all, [key, value]) => (value === undefined ? all : set(all, [key], value)),
        { [next.fields[0]?.key ?? "delay"]: next.start },
      ),
    );
  };
  return (
    <>
      <Choice
        label="Fault"
        options={KINDS.map(({ label }) => [label, label])}
        value={kind?.label ?? ""}
        choose={choose}
      />
      {kind?.fields.map(
        ({ key, label, ...rest }) => label && <Field key={key} path={[...path, key]} label={label} {...rest} />,
      )}
      <Field path={[...path, "delay"]} label="Delay first" hint="None; or 3s, 1s..5s" />
      {kind?.answers && (
        <Labelled label="">
          {() => <Check path={[...path, "after_origin"]} label="After the server has done the work" />}
        </Labelled>
      )}
    </>
  );
}

export function FaultEditor({ path }: { path: Path }): VNode {
  const draft = useDraftContext();
  const place = [...path, "fault"];
  const written = draft.get(place);
  // A bare name is the same as a map with that one key.
  const fault = typeof written === "string" ? { [written]: true } : written;
  const within = (inner: Path): Path => inner.slice(place.length);
  const asMap = {
    ...draft,
    get: (inner: Path) => get(fault, within(inner)),
    set: (inner: Path, value: Value | undefined) => draft.set(place, set(fault, within(inner), value) ?? {}),
  };
  const onRequests = ["tcp", "syscall"].every((key) => draft.get([...path, "match", key]) === undefined);
  return (
    <fieldset>
      <legend>What goes wrong</legend>
      {written === undefined ? (
        <>
          <Field path={[...path, "failure"]} label="LLM failure" hint="rate-limited" codec={LIST} />
          <Field path={[...path, "provider"]} label="Provider" hint="All" />
        </>
      ) : (
        <DraftContext.Provider value={asMap}>
          {onRequests ? (
            <WhatGoesWrong path={place} />
          ) : (
            Object.keys(isMapping(fault) ? fault : {}).map((key) => (
              <Field key={key} path={[...place, key]} label={key} hint="The default" codec={DEFAULTED} />
            ))
          )}
        </DraftContext.Provider>
      )}
      <Problem path={place} />
    </fieldset>
  );
}

const TRIGGERS: [key: string, label: string, start: Value][] = [
  ["always", "Every time", null],
  ["first", "The first N times", 2],
  ["after", "After the first N", 5],
  ["nth", "Only the Nth time", 2],
  ["every", "Every Nth time", 3],
  ["during", "During a window", "10s..40s"],
];

export function WhenEditor({ path }: { path: Path }): VNode {
  const draft = useDraftContext();
  const place = [...path, "when"];
  const when = draft.get(place);
  const short = typeof when === "string" && when !== "always";
  const [key, , start] = TRIGGERS.find(([own]) => get(when, [own]) !== undefined) ?? ["always"];
  const perCall = get(when, ["per"]) === undefined ? [...path, "per"] : [...place, "per"];
  const choose = (to: string): void =>
    draft.set(
      place,
      to === "always" ? undefined : set(set(when, [key], undefined), [to], TRIGGERS.find(([own]) => own === to)?.[2]),
    );
  return (
    <fieldset>
      <legend>When</legend>
      {short ? (
        <Field path={place} label="Trigger" />
      ) : (
        <Choice label="Trigger" options={TRIGGERS.map(([own, label]) => [own, label])} value={key} choose={choose} />
      )}
      {key !== "always" && (
        <Field
          path={[...place, key]}
          label={key === "during" ? "Window" : "N"}
          hint={textOf(start)}
          codec={{ ...NUMBER, parse: (text) => NUMBER.parse(text) ?? "" }}
        />
      )}
      {key !== "always" && key !== "during" && (
        <Choice
          label="Counting"
          options={[
            ["", "All requests together"],
            ["call", "Each distinct request by itself"],
          ]}
          value={textOf(draft.get(perCall))}
          choose={(value) => draft.set(perCall, TEXT.parse(value))}
        />
      )}
      <Field path={[...path, "probability"]} label="Probability" hint="100%" />
    </fieldset>
  );
}

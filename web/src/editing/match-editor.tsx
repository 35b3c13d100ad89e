import type { VNode } from "preact";
import { send } from "../api";
import { counted } from "../format";
import { state } from "../store";
import { useLoaded } from "../widgets";
import { LIST, REQUIRED } from "./codecs";
import { get, listOf, set, write, type Path, type Value } from "./document";
import { useDraftContext } from "./draft";
import { Field, Input, Labelled, Problem, RemoveButton, Select } from "./fields";

const SUBJECTS: [string, string][] = [
  ["header", "Header"],
  ["query", "Query parameter"],
  ["json", "JSON at pointer"],
  ["operation", "GraphQL operation"],
  ["body_contains", "Body contains"],
];
const OPERATORS: [string, string][] = [
  ["is", "is"],
  ["is_not", "is not"],
  ["contains", "contains"],
  ["matches", "matches"],
  ["greater_than", "is greater than"],
  ["less_than", "is less than"],
  ["exists", "exists"],
];
const takesOperator = (subject: string): boolean => !["operation", "body_contains"].includes(subject);

function Condition({ path }: { path: Path }): VNode {
  const draft = useDraftContext();
  const condition = draft.get(path);
  const among = (keys: [string, string][]): string[] =>
    keys.map(([key]) => key).filter((key) => get(condition, [key]) !== undefined);
  const [subject = "header"] = among(SUBJECTS);
  const renamed = (from: string, to: string, value: Value): Value | undefined =>
    set(set(condition, [from], undefined), [to], value);
  const chooseSubject = (to: string): void =>
    draft.set(path, takesOperator(to) ? renamed(subject, to, "") : { [to]: "" });
  const chooseOperator = (from: string, to: string): void =>
    draft.set(
      path,
      renamed(from, to, to === "exists" ? true : from === "exists" ? "" : (get(condition, [from]) ?? "")),
    );
  const operators = !takesOperator(subject) ? [] : among(OPERATORS).length > 0 ? among(OPERATORS) : ["exists"];
  return (
    <>
      <div class="line">
        <Select label="Looks at" options={SUBJECTS} value={subject} choose={chooseSubject} />
        <Input path={[...path, subject]} label="Condition's name" codec={REQUIRED} />
        {operators.map((operator) => [
          <Select
            label="Operator"
            options={OPERATORS}
            value={operator}
            choose={(to) => chooseOperator(operator, to)}
          />,
          (operator !== "exists" || get(condition, [operator]) === false) && (
            <Input path={[...path, operator]} label="Condition's value" codec={REQUIRED} />
          ),
        ])}
        <RemoveButton path={path} label="Remove the condition" />
      </div>
      <Problem path={path} within />
    </>
  );
}

function MatchCount({ match }: { match: Value }): VNode {
  const { text } = write(match);
  // Under a flood of requests it is asked for again now and then, and not for each.
  const traffic = state.rows.length < 100 ? state.rows.length : Math.floor(Date.now() / 3000);
  const { value } = useLoaded(
    async () => (await (await send("POST", "traffic/count", text)).json()) as { matching: number; captured: number },
    [text, traffic],
    120,
  );
  return (
    <output class="dim">
      {value
        ? `Would match ${value.matching.toLocaleString("en")} of ${counted(value.captured, "captured request")}`
        : "\u00a0"}
    </output>
  );
}

export function MatchEditor({ path }: { path: Path }): VNode {
  const draft = useDraftContext();
  const has = (key: string): boolean => draft.get([...path, key]) !== undefined;
  const conditions = listOf(draft.get([...path, "conditions"]));
  const apps = <Field path={[...path, "app"]} label="Apps" hint="Any; or node, python*" codec={LIST} />;
  if (has("tcp") || has("syscall")) {
    return (
      <fieldset>
        <legend>{has("tcp") ? "Connections" : "System calls"}</legend>
        {["tcp", "syscall", "path", "destination"].map(
          (key) =>
            has(key) && (
              <Field path={[...path, key]} label={key} codec={{ ...LIST, parse: (text) => LIST.parse(text) ?? "" }} />
            ),
        )}
        {apps}
      </fieldset>
    );
  }
  return (
    <fieldset>
      <legend>Requests</legend>
      <Field path={[...path, "url"]} label="URL pattern" hint="api.example.com/v1/orders*" />
      {has("host") && <Field path={[...path, "host"]} label="Host" />}
      {has("path") && <Field path={[...path, "path"]} label="Path" />}
      <Field path={[...path, "method"]} label="Method" hint="Any; or GET, POST" codec={LIST} />
      {apps}
      <Labelled label="Conditions">
        {() => (
          <>
            {conditions.map((_, index) => (
              <Condition path={[...path, "conditions", index]} />
            ))}
            <button
              type="button"
              onClick={() => draft.set([...path, "conditions", conditions.length], { header: "X-Example", is: "" })}
            >
              Add a condition
            </button>
            <Problem path={path} />
            <MatchCount match={draft.get(path) ?? {}} />
          </>
        )}
      </Labelled>
    </fieldset>
  );
}

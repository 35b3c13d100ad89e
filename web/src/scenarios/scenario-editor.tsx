import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, pathOf, type Scenario } from "../api";
import { listOf } from "../editing/document";
import { useDraft, useDraftContext } from "../editing/draft";
import { DraftForm, Field, Input, Problem, RemoveButton } from "../editing/fields";
import { MatchEditor } from "../editing/match-editor";
import { attempt, update } from "../store";
import { copy, Tabs } from "../widgets";
import { FaultEditor, WhenEditor } from "./fault-editor";
import { Log } from "./log";
import { NEW_FAULT } from "./new-scenario";

/** An LLM failure is one experiment in the definition, and one for each provider in the proxy. */
export function countsOf(experiments: Scenario["experiments"]): string {
  const sum = (key: "matched" | "fired"): string =>
    experiments.reduce((total, one) => total + one[key], 0).toLocaleString("en");
  return `${sum("matched")} matched, ${sum("fired")} broken`;
}

function Faults({ scenario }: { scenario: Scenario }): VNode {
  const draft = useDraftContext();
  const [wanted, setWanted] = useState(0);
  const written = listOf(draft.get(["experiments"]));
  const chosen = Math.min(wanted, written.length - 1);
  const path = ["experiments", chosen];
  // Once faults are added or removed, the saved ones' counts are no longer theirs.
  const aligned = written.length === (scenario.experiments.at(-1)?.position ?? 0) + 1;
  const add = (): void => {
    draft.set(["experiments", written.length], {
      ...NEW_FAULT,
      match:
        draft.get([...path, "match", "url"]) === undefined ? NEW_FAULT.match : (draft.get([...path, "match"]) ?? {}),
    });
    setWanted(written.length);
  };
  return (
    <div class="scrolls padded">
      <ul class="faults" aria-label="Faults">
        {written.map((_, index) => {
          const live = aligned ? scenario.experiments.filter(({ position }) => position === index) : [];
          return (
            <li class={index === chosen ? "chosen" : ""}>
              <button type="button" class="entry" aria-current={index === chosen} onClick={() => setWanted(index)}>
                <span>{live[0]?.name ?? `Fault ${index + 1}`}</span>
                <small>{live[0] ? `${live[0].when}, on ${live[0].match}` : "Not saved yet"}</small>
              </button>
              <span class={live.some(({ fired }) => fired > 0) ? "bad" : "dim"}>
                {live.length > 0 && countsOf(live)}
              </span>
              {written.length > 1 && <RemoveButton path={["experiments", index]} label="Remove the fault" />}
            </li>
          );
        })}
      </ul>
      <button type="button" onClick={add}>
        Add a fault
      </button>
      <Problem path={path} />
      <div key={chosen} class="sections">
        <MatchEditor path={[...path, "match"]} />
        <FaultEditor path={path} />
        <WhenEditor path={path} />
        <fieldset>
          <legend>Notes</legend>
          <Field path={[...path, "name"]} label="Fault's name" hint="What it does" />
          <Field path={["description"]} label="Description" hint="Of the whole scenario" />
        </fieldset>
      </div>
    </div>
  );
}

export function ScenarioEditor({ scenario }: { scenario: Scenario }): VNode {
  const draft = useDraft("scenarios", scenario.name, (name) => update({ scenario: name }));
  const [tab, setTab] = useState<"faults" | "log" | "yaml">("faults");
  return (
    <DraftForm draft={draft}>
      <div class="toolbar title">
        <Input path={["name"]} label="Name" />
        <Tabs
          tabs={[
            ["faults", "Faults"],
            ["log", "Log"],
            ["yaml", "YAML"],
          ]}
          chosen={tab}
          choose={setTab}
        />
        <span class="grow dim">{!scenario.saved && "From the command line: changes last until mishap stops"}</span>
        {tab === "yaml" && (
          <button type="button" onClick={() => attempt(() => copy(draft.yaml))}>
            Copy
          </button>
        )}
        <button
          type="button"
          onClick={() => attempt(() => call("POST", `${pathOf("scenarios", scenario.name)}/reset`))}
        >
          Reset Counts
        </button>
      </div>
      {tab === "faults" && <Faults scenario={scenario} />}
      {tab === "log" && <Log name={scenario.name} />}
      {tab === "yaml" && (
        <div class="scrolls padded">
          <p class="dim">
            Save this as a file, and run it with <code>mishap run --config FILE -- COMMAND</code>
          </p>
          <pre>{draft.yaml}</pre>
        </div>
      )}
    </DraftForm>
  );
}

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, pathOf, type Scenario } from "../api";
import { ToolList } from "../editing/tool-list";
import { attempt, state, update } from "../store";
import { Log } from "./log";
import { NewScenario } from "./new-scenario";
import { countsOf, ScenarioEditor } from "./scenario-editor";

function Guest({ scenario }: { scenario: Scenario }): VNode {
  return (
    <div class="column editor">
      <p class="toolbar dim">{scenario.description}. It is changed through the Toxiproxy API.</p>
      <Log name={scenario.name} />
    </div>
  );
}

export function ScenariosView(): VNode {
  const [adding, setAdding] = useState(false);
  const { scenarios } = state;
  const chosen = scenarios.find(({ name }) => name === state.scenario) ?? scenarios[0];
  const mover = (label: string, sign: string, step: number): VNode => {
    const to = scenarios.indexOf(chosen as Scenario) + step;
    const move = (name: string): Promise<unknown> => (
      update({ scenario: name }),
      call("POST", `${pathOf("scenarios", name)}/move?position=${to + 1}`)
    );
    return (
      <button
        type="button"
        aria-label={label}
        title={`${label}: the first to fire breaks a request`}
        disabled={!chosen || chosen.toxiproxy || (scenarios[to]?.toxiproxy ?? true)}
        onClick={() => chosen && attempt(() => move(chosen.name))}
      >
        {sign}
      </button>
    );
  };
  const tools = scenarios.map(({ name, on, experiments, toxiproxy }) => ({
    name,
    on,
    note: countsOf(experiments),
    locked: toxiproxy,
  }));
  return (
    <main class="split">
      <ToolList
        collection="scenarios"
        title="Scenarios"
        tools={tools}
        chosen={chosen?.name}
        choose={(scenario) => update({ scenario })}
        add={() => setAdding(true)}
      >
        {mover("Move up", "↑", -1)}
        {mover("Move down", "↓", 1)}
      </ToolList>
      {chosen?.toxiproxy === true && <Guest key={chosen.name} scenario={chosen} />}
      {chosen?.toxiproxy === false && <ScenarioEditor key={chosen.name} scenario={chosen} />}
      {!chosen && (
        <section class="empty">
          <h2>No failure scenarios yet</h2>
          <p>
            A scenario breaks chosen requests, on a chosen schedule, while it is switched on. Start from a template, or
            right-click a request under Traffic.
          </p>
          <button type="button" class="primary" onClick={() => setAdding(true)}>
            Add a scenario…
          </button>
        </section>
      )}
      {adding && <NewScenario close={() => setAdding(false)} />}
    </main>
  );
}

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, type Rule } from "../api";
import { useDraft } from "../editing/draft";
import { DraftForm, Input } from "../editing/fields";
import { MatchEditor } from "../editing/match-editor";
import { freeName, ToolList } from "../editing/tool-list";
import { attempt, state, update } from "../store";
import { loadTools } from "../sync";
import { Menu, type MenuItem } from "../widgets";
import { RULE_KINDS } from "./action-editors";

const ADDING = Object.entries(RULE_KINDS).map(([kind, { label, start }]): MenuItem => {
  const add = async (): Promise<void> => {
    const { name } = await call<Rule>("POST", "rules", {
      name: freeName(label, state.rules),
      enabled: false,
      match: { url: "api.example.com/*" },
      [kind]: start,
    });
    await loadTools();
    update({ rule: name });
  };
  return [label, () => attempt(add)];
});

function RuleEditor({ rule }: { rule: Rule }): VNode {
  const draft = useDraft("rules", rule.name, (name) => update({ rule: name }));
  const { label, Editor } = RULE_KINDS[rule.kind];
  return (
    <DraftForm draft={draft}>
      <div class="toolbar title">
        <Input path={["name"]} label="Name" />
        <span class="dim">{label}</span>
      </div>
      <div class="scrolls padded">
        <div class="sections">
          <MatchEditor path={["match"]} />
          <Editor />
        </div>
      </div>
    </DraftForm>
  );
}

export function RulesView(): VNode {
  const [menu, setMenu] = useState<{ x: number; y: number } | null>(null);
  const chosen = state.rules.find(({ name }) => name === state.rule) ?? state.rules[0];
  const tools = state.rules.map(({ name, on, kind, match }) => ({
    name,
    on,
    note: `${RULE_KINDS[kind].label}: ${match}`,
  }));
  const add = (event: MouseEvent): void => {
    const { left, bottom } = (event.currentTarget as Element).getBoundingClientRect();
    setMenu({ x: left, y: bottom + 2 });
  };
  return (
    <main class="split">
      <ToolList
        collection="rules"
        title="Rules"
        tools={tools}
        chosen={chosen?.name}
        choose={(rule) => update({ rule })}
        add={add}
      />
      {chosen ? (
        <RuleEditor key={chosen.name} rule={chosen} />
      ) : (
        <section class="empty">
          <h2>No rules yet</h2>
          <p>
            A rule blocks requests, rewrites them, answers them from a file, or slows them to the speed of a poor
            network.
          </p>
          <button type="button" class="primary" onClick={add}>
            Add a rule…
          </button>
        </section>
      )}
      {menu && <Menu label="Add a rule" at={menu} items={ADDING} close={() => setMenu(null)} />}
    </main>
  );
}

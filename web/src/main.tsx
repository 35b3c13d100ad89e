import { render, type VNode } from "preact";
import { useEffect } from "preact/hooks";
import { BottomBar } from "./bottom-bar";
import { isMac } from "./format";
import { RulesView } from "./rules/rules-view";
import { ScenariosView } from "./scenarios/scenarios-view";
import { state, update, useUpdates, type View } from "./store";
import { stayConnected } from "./sync";
import { Compose } from "./traffic/compose";
import { TrafficView } from "./traffic/traffic-view";
import { Tabs } from "./widgets";

const VIEWS: { id: View; label: string; key: string; Component: () => VNode }[] = [
  { id: "traffic", label: "Traffic", key: "L", Component: TrafficView },
  { id: "scenarios", label: "Failure Scenarios", key: "F", Component: ScenariosView },
  { id: "rules", label: "Rules", key: "R", Component: RulesView },
];

const TROUBLE = {
  lost: "The connection to mishap was lost. Reconnecting…",
  refused: "This page needs its token. Open the link that mishap serve printed.",
};

function onShortcut(event: KeyboardEvent): void {
  // By the key's place, since Option changes its character; but AltGr is for typing.
  const view = VIEWS.find(({ key }) => event.code === `Key${key}`);
  if (!view || !event.altKey || !(event.ctrlKey || event.metaKey) || (!isMac && event.getModifierState("AltGraph")))
    return;
  event.preventDefault();
  update({ view: view.id });
}

function App(): VNode {
  useUpdates();
  useEffect(() => addEventListener("keydown", onShortcut), []);
  const { connection, view, composing } = state;
  return (
    <>
      <header>
        <h1>mishap</h1>
        <Tabs
          tabs={VIEWS.map(({ id, label, key }) => [id, label, isMac ? `⌥⌘${key}` : `Ctrl Alt ${key}`])}
          chosen={view}
          choose={(id) => update({ view: id })}
        />
      </header>
      {(connection === "lost" || connection === "refused") && (
        <p class="banner" role="alert">
          {TROUBLE[connection]}
        </p>
      )}
      {VIEWS.map(({ id, Component }) => id === view && <Component key={id} />)}
      <BottomBar />
      {composing && <Compose start={composing} />}
    </>
  );
}

render(<App />, document.body);
void stayConnected();

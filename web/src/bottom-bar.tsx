import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { send } from "./api";
import { counted } from "./format";
import { attempt, state, update } from "./store";
import { download, Popover, ToolSwitch } from "./widgets";

async function exportRules(): Promise<void> {
  download("mishap-rules.yaml", await (await send("GET", "export")).blob());
}

async function importRules(file: File): Promise<string> {
  const response = await send("POST", `import?file=${encodeURIComponent(file.name)}`, file);
  const { added, skipped } = (await response.json()) as { added: string[]; skipped: string[] };
  return `Imported ${added.length}${skipped.length > 0 ? `; ${skipped.length} already here` : ""}. Scenarios come in switched off.`;
}

export function BottomBar(): VNode {
  const [open, setOpen] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const { scenarios, rules, notice, findings } = state;
  const on = [...scenarios, ...rules].filter((tool) => tool.on).map((tool) => tool.name);
  const onPicked = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const file = input.files?.[0];
    if (file) void attempt(() => importRules(file).finally(() => (input.value = "")));
  };
  return (
    <footer>
      <span class={`light ${state.connection}`} />
      <span>{state.connection === "open" ? `Proxy on port ${state.status.proxy_port}` : "Not connected"}</span>
      <span>{counted(state.rows.length, "request")}</span>
      {findings.length > 0 && (
        <button
          type="button"
          class="quiet warning"
          onClick={() => update({ view: "traffic", only: "findings", filter: "" })}
        >
          {counted(findings.length, "finding")}
        </button>
      )}
      <span class={`grow ${notice?.bad ? "bad" : ""}`} role="status" title={notice?.text}>
        {notice?.text}
      </span>
      <button type="button" class="quiet" onClick={() => attempt(exportRules)}>
        Export Rules…
      </button>
      <button type="button" class="quiet" onClick={() => picker.current?.click()}>
        Import Rules…
      </button>
      <input ref={picker} type="file" accept=".yaml,.yml,.json" hidden onChange={onPicked} />
      <button
        type="button"
        class={on.length > 0 ? "primary" : ""}
        title={on.join(", ") || "Nothing is on"}
        aria-expanded={open}
        onClick={() => setOpen(true)}
      >
        {counted(on.length, "tool")} on
      </button>
      {open && (
        <Popover label="Tools" role="dialog" place={{ right: "8px", bottom: "38px" }} close={() => setOpen(false)}>
          <h3>Failure Scenarios</h3>
          {scenarios.map(({ name, on, toxiproxy }) => (
            <label key={name}>
              <span>{name}</span> <ToolSwitch collection="scenarios" name={name} on={on} disabled={toxiproxy} />
            </label>
          ))}
          {scenarios.length === 0 && <p class="dim">None yet</p>}
          <h3>Rules</h3>
          {rules.map(({ name, on }) => (
            <label key={name}>
              <span>{name}</span> <ToolSwitch collection="rules" name={name} on={on} />
            </label>
          ))}
          {rules.length === 0 && <p class="dim">None yet</p>}
        </Popover>
      )}
    </footer>
  );
}

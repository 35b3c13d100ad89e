import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, messageOf, type Scenario } from "../api";
import { freeName } from "../editing/tool-list";
import { state, update } from "../store";
import { loadTools } from "../sync";
import { Dialog, useLoaded } from "../widgets";

export const NEW_FAULT = { match: { url: "api.example.com/*" }, when: { first: 2 }, fault: { http_status: 503 } };

interface Template {
  id: string;
  name: string;
  description: string;
  needs_url: boolean;
  for_serve: boolean;
}

const BLANK: Template = {
  id: "",
  name: "New scenario",
  description: "One fault to start from.",
  needs_url: true,
  for_serve: true,
};

export function NewScenario({ close }: { close: () => void }): VNode {
  const templates = useLoaded(() => call<Template[]>("GET", "templates"), []).value ?? [];
  const [chosen, setChosen] = useState(BLANK);
  const [url, setUrl] = useState("");
  const [error, setError] = useState("");
  const create = async (): Promise<void> => {
    const pattern = url || (chosen.needs_url ? "*" : undefined);
    const body =
      chosen === BLANK
        ? { experiments: [{ ...NEW_FAULT, match: { url: pattern } }] }
        : { template: chosen.id, url: pattern };
    const { name } = await call<Scenario>(
      "POST",
      `scenarios?name=${encodeURIComponent(freeName(chosen.name, state.scenarios))}`,
      body,
    );
    await loadTools();
    update({ scenario: name });
    close();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    create().catch((thrown: unknown) => setError(messageOf(thrown)));
  };
  const offered = [
    BLANK,
    ...templates.filter((one) => one.for_serve).toSorted((a, b) => Number(b.needs_url) - Number(a.needs_url)),
  ];
  return (
    <Dialog title="Add a scenario" close={close}>
      <form onSubmit={submit}>
        <div class="templates" role="radiogroup" aria-label="Template">
          {offered.map((template) => (
            <label key={template.id}>
              <input
                type="radio"
                name="template"
                checked={template.id === chosen.id}
                onChange={() => setChosen(template)}
              />
              <b>{template.name}</b>
              <span class="dim">{template.description}</span>
            </label>
          ))}
        </div>
        <input
          aria-label="For the URL pattern"
          placeholder={
            chosen.needs_url
              ? "For which URLs? Such as api.example.com/v1/*; all if empty"
              : "For which URLs? The providers’ own if empty"
          }
          value={url}
          onInput={(event) => setUrl(event.currentTarget.value)}
        />
        <div class="line">
          <span class="grow bad" role="alert">
            {error}
          </span>
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button class="primary">Create</button>
        </div>
      </form>
    </Dialog>
  );
}

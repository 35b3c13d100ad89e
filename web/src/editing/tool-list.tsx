import type { ComponentChildren, VNode } from "preact";
import { call, pathOf, type Collection } from "../api";
import { attempt } from "../store";
import { loadTools } from "../sync";
import { ToolSwitch } from "../widgets";
import { dropEdits, hasEdits } from "./draft";

export interface Tool {
  name: string;
  on: boolean;
  note: string;
  locked?: boolean;
}

interface Props {
  collection: Collection;
  title: string;
  tools: Tool[];
  chosen?: string;
  choose: (name: string) => void;
  add: (event: MouseEvent) => void;
  /** More buttons, about the chosen one. */
  children?: ComponentChildren;
}

/** `name`, or with a number after it if it is taken. */
export function freeName(name: string, taken: { name: string }[]): string {
  const slug = (text: string): string => text.toLowerCase().replaceAll(" ", "-");
  let candidate = name;
  for (let number = 2; taken.some((tool) => slug(tool.name) === slug(candidate)); ++number)
    candidate = `${name} ${number}`;
  return candidate;
}

export function ToolList({ collection, title, tools, chosen, choose, add, children }: Props): VNode {
  const remove = (): void => {
    if (chosen === undefined || !confirm(`Delete “${chosen}”?`)) return;
    dropEdits(collection, chosen);
    void attempt(() => call("DELETE", pathOf(collection, chosen)).then(loadTools));
  };
  return (
    <nav class="column" aria-label={title}>
      <div class="toolbar">
        <button type="button" aria-label="Add" title="Add" onClick={add}>
          +
        </button>
        <button
          type="button"
          aria-label="Delete"
          title="Delete"
          disabled={tools.find(({ name }) => name === chosen)?.locked ?? chosen === undefined}
          onClick={remove}
        >
          −
        </button>
        <span class="grow" />
        {children}
      </div>
      <ul>
        {tools.map(({ name, on, note, locked }) => (
          <li key={name} class={name === chosen ? "chosen" : ""}>
            <button
              type="button"
              class="entry"
              aria-current={name === chosen}
              title={name}
              onClick={() => choose(name)}
            >
              <span>
                {hasEdits(collection, name) && "• "}
                {name}
              </span>
              <small>{note}</small>
            </button>
            <ToolSwitch collection={collection} name={name} on={on} disabled={locked} />
          </li>
        ))}
      </ul>
    </nav>
  );
}

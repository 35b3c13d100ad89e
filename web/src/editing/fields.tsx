import type { ComponentChildren, VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { TEXT, type Codec } from "./codecs";
import { startsWith, type Path } from "./document";
import { DraftContext, useDraftContext, type Draft } from "./draft";

/** The server's error, if it is about that place, or with `within` about anything in it. */
export function Problem({ path, within }: { path: Path; within?: boolean }): VNode | null {
  const { problem } = useDraftContext();
  if (!problem || !startsWith(problem.path, path) || (!within && problem.path.length > path.length)) return null;
  return (
    <p class="problem" role="alert">
      {problem.message}
    </p>
  );
}

interface InputProps {
  path: Path;
  label: string;
  hint?: string;
  codec?: Codec;
  lines?: number;
  id?: string;
}

export function Input({ path, label, hint, codec = TEXT, lines, id }: InputProps): VNode {
  const draft = useDraftContext();
  const [typed, setTyped] = useState<string | null>(null);
  const stored = codec.format(draft.get(path));
  const properties = {
    id,
    // What was typed stays as it is, trailing comma and all, for as long as it means the value that is there.
    value: typed !== null && codec.format(codec.parse(typed)) === stored ? typed : stored,
    placeholder: hint,
    spellcheck: false,
    "aria-label": label,
    "aria-invalid": draft.problem !== null && startsWith(draft.problem.path, path),
    onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) => {
      setTyped(value);
      draft.set(path, codec.parse(value));
    },
  };
  return lines ? <textarea rows={lines} {...properties} /> : <input {...properties} />;
}

export function Labelled({ label, children }: { label: string; children: (id: string) => ComponentChildren }): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <div>{children(id)}</div>
    </div>
  );
}

export function Field(properties: InputProps): VNode {
  return (
    <Labelled label={properties.label}>
      {(id) => [<Input id={id} {...properties} />, <Problem path={properties.path} within />]}
    </Labelled>
  );
}

export function Select({
  label,
  options,
  value,
  choose,
  id,
}: {
  label: string;
  options: [value: string, text: string][];
  value: string;
  choose: (value: string) => void;
  id?: string;
}): VNode {
  return (
    <select id={id} aria-label={label} value={value} onChange={(event) => choose(event.currentTarget.value)}>
      {[...options, ...(options.some(([own]) => own === value) ? [] : [[value, value]])].map(([own, text]) => (
        <option value={own}>{text}</option>
      ))}
    </select>
  );
}

export function Choice(properties: Parameters<typeof Select>[0]): VNode {
  return <Labelled label={properties.label}>{(id) => <Select id={id} {...properties} />}</Labelled>;
}

export function Check({ path, label }: { path: Path; label: string }): VNode {
  const draft = useDraftContext();
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={String(draft.get(path)).toLowerCase() === "true"}
        onChange={(event) => draft.set(path, event.currentTarget.checked || undefined)}
      />
      {label}
    </label>
  );
}

export function RemoveButton({ path, label }: { path: Path; label: string }): VNode {
  const draft = useDraftContext();
  return (
    <button type="button" class="quiet" aria-label={label} title={label} onClick={() => draft.set(path, undefined)}>
      ✕
    </button>
  );
}

/** Gives its fields the draft, and has the buttons that save it. */
export function DraftForm({ draft, children }: { draft: Draft; children: ComponentChildren }): VNode {
  const save = (event: Event): void => {
    event.preventDefault();
    draft.save();
  };
  return (
    <form
      class="column editor"
      onSubmit={save}
      onKeyDown={(event) => event.key === "s" && (event.ctrlKey || event.metaKey) && save(event)}
    >
      {draft.outdated && (
        <p class="banner" role="alert">
          This has been changed elsewhere since you began.
          <button type="button" onClick={draft.revert}>
            Use theirs
          </button>
          <button type="button" onClick={() => draft.save(true)}>
            Overwrite with mine
          </button>
        </p>
      )}
      <DraftContext.Provider value={draft}>{draft.loaded && children}</DraftContext.Provider>
      {draft.changed && (
        <div class="toolbar saving">
          <span class={`grow ${draft.problem ? "bad" : "dim"}`}>{draft.problem?.message ?? "Not saved yet"}</span>
          <button type="button" onClick={draft.revert}>
            Revert
          </button>
          <button class="primary" disabled={draft.problem !== null || draft.outdated}>
            Save
          </button>
        </div>
      )}
    </form>
  );
}

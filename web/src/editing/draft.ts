// A scenario or a rule while it is being edited.
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { ApiError, messageOf, pathOf, send, type Collection } from "../api";
import { attempt, state } from "../store";
import { loadTools } from "../sync";
import { useLoaded } from "../widgets";
import { get, parse, set, write, type Path, type Value } from "./document";

interface Stored {
  name: string;
  definition: Value;
  yaml: string;
  version: string;
}

interface Edit {
  definition: Value;
  /** Of the stored one that it began from. The server refuses to save over any other. */
  version: string;
}

export interface Draft {
  loaded: boolean;
  changed: boolean;
  /** Someone else has saved since these changes began. */
  outdated: boolean;
  yaml: string;
  problem: { path: Path; message: string } | null;
  get: (path: Path) => Value | undefined;
  set: (path: Path, value: Value | undefined) => void;
  save: (overwrite?: boolean) => void;
  revert: () => void;
}

/** Changes outlast a look at something else. */
const edits = new Map<string, Edit>();
addEventListener("beforeunload", (event) => edits.size > 0 && event.preventDefault());

export const hasEdits = (collection: Collection, name: string): boolean => edits.has(pathOf(collection, name));
export const dropEdits = (collection: Collection, name: string): void => void edits.delete(pathOf(collection, name));

async function exchange(method: string, path: string, body?: string): Promise<Stored> {
  return parse(await (await send(method, path, body)).text()) as unknown as Stored;
}

async function check(path: string, definition: Value): Promise<Pick<Draft, "problem"> & { yaml?: string }> {
  const { text, paths } = write(definition);
  try {
    return { problem: null, yaml: (await exchange("PUT", `${path}?check=true`, text)).yaml };
  } catch (error) {
    const [, line, message = messageOf(error)] =
      /^body:(\d+):\d+: (.*)$/s.exec(error instanceof ApiError ? error.message : "") ?? [];
    return { problem: { path: paths[Number(line) - 1] ?? [], message } };
  }
}

export function useDraft(collection: Collection, name: string, onSaved: (name: string) => void): Draft {
  const path = pathOf(collection, name);
  const [, setTick] = useState(0);
  const [stored, setStored] = useState<Stored>();
  const latest = useLoaded(() => exchange("GET", path), [state.revision]).value;
  useEffect(() => latest && setStored(latest), [latest]);

  const edit = edits.get(path);
  const checked = useLoaded(async () => edit && check(path, edit.definition), [edit], 150).value;
  const current = (): Value | undefined => edits.get(path)?.definition ?? stored?.definition;
  const revert = (): void => {
    edits.delete(path);
    setTick((tick) => tick + 1);
  };
  return {
    loaded: stored !== undefined,
    changed: edit !== undefined,
    outdated: edit !== undefined && stored !== undefined && edit.version !== stored.version,
    yaml: (edit && checked?.yaml) ?? stored?.yaml ?? "",
    problem: (edit && checked?.problem) ?? null,
    get: (place) => get(current(), place),
    set: (place, value) => {
      edits.set(path, {
        definition: set(current(), place, value) ?? {},
        version: edit?.version ?? stored?.version ?? "",
      });
      setTick((tick) => tick + 1);
    },
    save: (overwrite) => {
      if (!edit) return;
      void attempt(async () => {
        const saved = await exchange(
          "PUT",
          `${path}?version=${overwrite ? stored?.version : edit.version}`,
          write(edit.definition).text,
        );
        const typedSince = edits.get(path);
        edits.delete(path);
        if (typedSince && typedSince !== edit)
          edits.set(pathOf(collection, saved.name), { ...typedSince, version: saved.version });
        setStored(saved);
        await loadTools();
        onSaved(saved.name);
        return "Saved.";
      });
    },
    revert,
  };
}

export const DraftContext = createContext(undefined as unknown as Draft);
export const useDraftContext = (): Draft => useContext(DraftContext);

// A definition as JSON. Editing changes only the places that it is told to, so whatever has no field is kept.
import { JSON_TOKEN } from "../format";

export type Value = string | number | boolean | null | Value[] | Mapping;
export interface Mapping {
  [key: string]: Value;
}
export type Path = (string | number)[];

export const isMapping = (value: Value | undefined): value is Mapping =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const listOf = (value: Value | undefined): Value[] =>
  value === undefined || value === null ? [] : Array.isArray(value) ? value : [value];

/** Marks a number that JavaScript would round or spell otherwise, and that is therefore held as a string. */
const VERBATIM = "\u0000number:";

export function parse(text: string): Value {
  return JSON.parse(
    text.replace(JSON_TOKEN, (token) =>
      /^-?\d/.test(token) && String(Number(token)) !== token ? JSON.stringify(VERBATIM + token) : token,
    ),
  ) as Value;
}

export function textOf(value: Value | undefined): string {
  if (value === undefined || value === null) return "";
  return typeof value === "object" ? write(value).text.replaceAll("\n", " ") : String(value).replace(VERBATIM, "");
}

/** With a line for each value, so that the line in an error says which field it is about. */
export function write(root: Value): { text: string; paths: Path[] } {
  const lines: string[] = [];
  const paths: Path[] = [];
  const add = (value: Value, path: Path, label: string): void => {
    paths.push(path);
    if (typeof value !== "object" || value === null) {
      lines.push(
        label + (typeof value === "string" && value.startsWith(VERBATIM) ? textOf(value) : JSON.stringify(value)),
      );
      return;
    }
    const list = Array.isArray(value);
    lines.push(label + (list ? "[" : "{"));
    Object.entries(value).forEach(([key, item], index) => {
      if (index > 0) lines[lines.length - 1] += ",";
      add(item, [...path, list ? index : key], list ? "" : `${JSON.stringify(key)}: `);
    });
    lines[lines.length - 1] += list ? "]" : "}";
  };
  add(root, [], "");
  return { text: lines.join("\n"), paths };
}

/** Keys ignore their case. */
const keyIn = (mapping: Mapping, key: string): string =>
  Object.keys(mapping).find((own) => own.toLowerCase() === key.toLowerCase()) ?? key;

/** Where a list may stand, so may its one item. */
export function get(root: Value | undefined, [step, ...rest]: Path): Value | undefined {
  if (step === undefined) return root;
  return get(
    typeof step === "number" ? listOf(root)[step] : isMapping(root) ? root[keyIn(root, step)] : undefined,
    rest,
  );
}

/** A changed copy. `undefined` removes, and takes with it a list or a map that it leaves empty. */
export function set(root: Value | undefined, [step, ...rest]: Path, value: Value | undefined): Value | undefined {
  if (step === undefined) return value;
  const child = set(get(root, [step]), rest, value);
  if (typeof step === "number") {
    const list = listOf(root).toSpliced(step, 1, ...(child === undefined ? [] : [child]));
    return list.length > 0 ? list : undefined;
  }
  const mapping = isMapping(root) ? root : {};
  const entries = Object.entries({ ...mapping, [keyIn(mapping, step)]: child }).filter(
    ([, item]) => item !== undefined,
  );
  return entries.length > 0 ? (Object.fromEntries(entries) as Mapping) : undefined;
}

export const startsWith = (path: Path, start: Path): boolean =>
  start.every((step, index) => String(step).toLowerCase() === String(path[index]).toLowerCase());

// Between a value and the text in its field. An empty field leaves the value out.
import { isMapping, listOf, textOf, type Mapping, type Value } from "./document";

export interface Codec {
  format: (value: Value | undefined) => string;
  parse: (text: string) => Value | undefined;
}

export const TEXT: Codec = { format: textOf, parse: (text) => text || undefined };

/** For a value that has to be there, even if it is empty. */
export const REQUIRED: Codec = { format: textOf, parse: (text) => text };

export const NUMBER: Codec = {
  format: textOf,
  parse: (text) => (/^[1-9]\d{0,14}$/.test(text) ? Number(text) : text || undefined),
};

/** For a key whose presence names the fault. Empty, it asks for the default. */
export const DEFAULTED: Codec = {
  format: (value) => (value === true ? "" : textOf(value)),
  parse: (text) => NUMBER.parse(text) ?? true,
};

export const LIST: Codec = {
  format: (value) => listOf(value).map(textOf).join(", "),
  parse: (text) => {
    const items = text
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean);
    return items.length > 1 ? items : items[0];
  },
};

/** A line for each `Name: value`. */
export const PAIRS: Codec = {
  format: (value) =>
    Object.entries(isMapping(value) ? value : {})
      .flatMap(([name, values]) => listOf(values).map((one) => `${name}: ${textOf(one)}`))
      .join("\n"),
  parse: (text) => {
    const pairs = new Map<string, Value>();
    for (const [, name = "", value = ""] of text.matchAll(/^[ \t]*([^:\s][^:\n]*):?(.*)$/gm)) {
      const earlier = pairs.get(name.trim());
      pairs.set(name.trim(), earlier === undefined ? value.trim() : [...listOf(earlier), value.trim()]);
    }
    return pairs.size > 0 ? (Object.fromEntries(pairs) as Mapping) : undefined;
  },
};

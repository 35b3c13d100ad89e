import type { ComponentChildren, JSX, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { call, pathOf, type Collection } from "./api";
import { attempt } from "./store";
import { loadTools } from "./sync";

/** Switches a scenario or a rule. */
export function ToolSwitch({
  collection,
  name,
  on,
  disabled,
}: {
  collection: Collection;
  name: string;
  on: boolean;
  disabled?: boolean;
}): VNode {
  const flip = (event: Event): void => {
    event.stopPropagation();
    void attempt(() => call("POST", `${pathOf(collection, name)}/${on ? "off" : "on"}`).then(loadTools));
  };
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-checked={on}
      aria-label={name}
      disabled={disabled}
      onClick={flip}
    />
  );
}

export function Tabs<Id extends string>({
  tabs,
  chosen,
  choose,
}: {
  tabs: [id: Id, label: string, hint?: string][];
  chosen: Id;
  choose: (id: Id) => void;
}): VNode {
  return (
    <div class="tabs" role="tablist">
      {tabs.map(([id, label, hint]) => (
        <button type="button" role="tab" aria-selected={id === chosen} title={hint} onClick={() => choose(id)}>
          {label}
        </button>
      ))}
    </div>
  );
}

export function Dialog({
  title,
  close,
  children,
}: {
  title: string;
  close: () => void;
  children: ComponentChildren;
}): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  return (
    <dialog ref={element} aria-label={title} onClose={close}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

interface PopoverProps {
  label: string;
  role: "menu" | "dialog";
  place: JSX.CSSProperties;
  close: () => void;
  children: ComponentChildren;
}

/** Escape or a click elsewhere closes it, and the arrow keys go through its buttons. */
export function Popover({ label, role, place, close, children }: PopoverProps): VNode {
  const element = useRef<HTMLDivElement>(null);
  const buttons = (): HTMLButtonElement[] => [
    ...(element.current?.querySelectorAll<HTMLButtonElement>("button:enabled") ?? []),
  ];
  useLayoutEffect(() => {
    const before = document.activeElement as HTMLElement | null;
    (buttons()[0] ?? element.current)?.focus();
    return () => before?.focus();
  }, []);
  const onKeyDown = (event: KeyboardEvent): void => {
    const all = buttons();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) all.at((all.indexOf(event.target as HTMLButtonElement) + step) % all.length)?.focus();
    if (step) event.preventDefault();
    if (event.key === "Escape") close();
    event.stopPropagation();
  };
  return (
    <>
      <div class="backdrop" onMouseDown={close} />
      <div
        ref={element}
        class="popover"
        role={role}
        aria-label={label}
        style={place}
        tabIndex={-1}
        onKeyDown={onKeyDown}
      >
        {children}
      </div>
    </>
  );
}

export type MenuItem = [label: string, act: () => void, key?: string];

export function Menu({
  label,
  at,
  items,
  close,
}: {
  label: string;
  at: { x: number; y: number };
  items: MenuItem[];
  close: () => void;
}): VNode {
  const place = {
    left: `${Math.min(at.x, innerWidth - 240)}px`,
    top: `${Math.min(at.y, innerHeight - 28 * items.length - 16)}px`,
  };
  return (
    <Popover label={label} role="menu" place={place} close={close}>
      {items.map(([text, act, key]) => (
        <button type="button" role="menuitem" onClick={() => (close(), act())}>
          {text}
          <kbd aria-hidden>{key?.toUpperCase()}</kbd>
        </button>
      ))}
    </Popover>
  );
}

/** The latest result of `load`, which runs whenever `inputs` have changed and then rested for `delayMs`. */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown[], delayMs = 0): { value?: T; error?: unknown } {
  const [result, setResult] = useState<{ value?: T; error?: unknown }>({});
  useEffect(() => {
    let current = true;
    const timer = setTimeout(() => {
      load().then(
        (value) => current && setResult({ value }),
        (error: unknown) => current && setResult({ error }),
      );
    }, delayMs);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, inputs);
  return result;
}

export function download(name: string, content: Blob): void {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

export function copy(text: string): Promise<string> {
  // Browsers offer the clipboard only to pages from loopback, or with TLS.
  return isSecureContext
    ? navigator.clipboard.writeText(text).then(() => "Copied.")
    : Promise.resolve(prompt("Copy this:", text) ?? "");
}

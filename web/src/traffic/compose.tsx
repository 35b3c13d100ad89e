import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, messageOf, type Detail } from "../api";
import { PAIRS } from "../editing/codecs";
import { update, type Composed } from "../store";
import { Dialog } from "../widgets";
import { showSent } from "./actions";

export function Compose({ start }: { start: Composed }): VNode {
  const [request, setRequest] = useState(start);
  const [progress, setProgress] = useState({ sending: false, error: "" });
  const close = (): void => update({ composing: null });
  const bind = (key: keyof Composed) => ({
    value: request[key],
    spellcheck: false,
    onInput: (event: { currentTarget: { value: string } }) =>
      setRequest({ ...request, [key]: event.currentTarget.value }),
  });
  const submit = (event: Event): void => {
    event.preventDefault();
    setProgress({ sending: true, error: "" });
    call<Detail>("POST", "traffic", { ...request, headers: PAIRS.parse(request.headers) }).then(
      (sent) => (close(), showSent(sent)),
      (error: unknown) => setProgress({ sending: false, error: messageOf(error).replace(/^body:\d+:\d+: /, "") }),
    );
  };
  return (
    <Dialog title="Compose" close={close}>
      <form onSubmit={submit}>
        <div class="line">
          <input class="short" aria-label="Method" {...bind("method")} />
          <input
            class="grow"
            aria-label="URL"
            placeholder="https://api.example.com/v1/orders"
            autofocus
            {...bind("url")}
          />
        </div>
        <textarea aria-label="Headers" placeholder="Name: value" rows={6} {...bind("headers")} />
        <textarea aria-label="Body" placeholder="Body" rows={8} {...bind("body")} />
        {JSON.stringify(request).includes("REDACTED") && (
          <p class="dim">Credentials show as REDACTED. Type them in, or use Repeat, which has them.</p>
        )}
        <div class="line">
          <span class="grow bad" role="alert">
            {progress.error}
          </span>
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button class="primary" disabled={progress.sending}>
            {progress.sending ? "Waiting…" : "Send"}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

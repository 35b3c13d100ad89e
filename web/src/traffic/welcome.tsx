import type { VNode } from "preact";
import { state } from "../store";
import { download } from "../widgets";

export function Welcome(): VNode {
  const { proxy_port: port, ca, problems } = state.status;
  return (
    <section class="empty">
      <h2>No traffic yet</h2>
      <h3>From a terminal</h3>
      <p>This points the shell at the proxy, and makes what you start there trust it.</p>
      <pre>{'eval "$(mishap env)"\nnpm start'}</pre>
      <h3>From a browser or a phone</h3>
      <p>
        Set its HTTP proxy to <code>{`${location.hostname}:${port}`}</code>. For HTTPS, open{" "}
        <code>http://mishap.test/</code> there and trust the certificate authority in its settings.
      </p>
      <button type="button" onClick={() => download("mishap-ca.crt", new Blob([ca]))}>
        Download the CA certificate
      </button>
      <h3>Then</h3>
      <p>
        Right-click a request, and choose <b>Simulate a Failure…</b>
      </p>
      {Object.keys(problems).map((problem) => (
        <p class="warning">The proxy has noted: {problem}</p>
      ))}
    </section>
  );
}

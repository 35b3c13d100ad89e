// What can be done with a captured request.
import { call, type Content, type Detail, type Header, type Scenario } from "../api";
import { attempt, showRequest, update } from "../store";
import { addRows, loadTools } from "../sync";
import { copy, type MenuItem } from "../widgets";

const load = (number: number): Promise<Detail> => call<Detail>("GET", `traffic/${number}`);

/** The others describe one connection, or a body that is shown decoded. */
function ownHeaders({ request }: Detail): Header[] {
  return request.headers.filter(
    ({ name }) => !/^(host|content-length|content-encoding|transfer-encoding|connection|accept-encoding)$/i.test(name),
  );
}

/** A request with a part of its body must not be sent as if it were whole. */
function wholeBody({ request }: Detail): Content | undefined {
  if (request.postData?.comment) throw new Error(`Its body was not captured whole: ${request.postData.comment}`);
  return request.postData;
}

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

function asCurl(detail: Detail): string {
  const body = wholeBody(detail);
  const words = [
    "curl",
    "--globoff",
    ...(detail.method === "HEAD" ? ["--head"] : ["-X", quote(detail.method)]),
    quote(detail.url),
  ];
  for (const { name, value } of ownHeaders(detail)) words.push("-H", quote(`${name}: ${value}`));
  if (body?.encoding) return `echo ${quote(body.text)} | base64 -d | ${words.join(" ")} --data-binary @-`;
  return [...words, ...(body ? ["--data-raw", quote(body.text)] : [])].join(" ");
}

export function showSent(sent: Detail): void {
  addRows([sent]);
  showRequest(sent.number);
}

async function simulate(request: number): Promise<void> {
  const { name } = await call<Scenario>("POST", "scenarios", { request });
  await loadTools();
  update({ view: "scenarios", scenario: name });
}

async function compose(number: number): Promise<void> {
  const detail = await load(number);
  const headers = ownHeaders(detail).map(({ name, value }) => `${name}: ${value}`);
  const body = wholeBody(detail);
  if (body?.encoding) throw new Error("Its body is not text. Use Repeat, or Copy as curl.");
  update({
    composing: {
      method: detail.method,
      url: detail.url,
      headers: headers.join("\n"),
      body: body?.text ?? "",
    },
  });
}

export function actionsFor(number: number): MenuItem[] {
  return [
    ["Simulate a Failure…", () => attempt(() => simulate(number)), "s"],
    ["Repeat", () => attempt(() => call<Detail>("POST", `traffic/${number}/repeat`).then(showSent)), "r"],
    ["Compose from this", () => attempt(() => compose(number)), "e"],
    ["Copy as curl", () => attempt(async () => copy(asCurl(await load(number)))), "c"],
  ];
}

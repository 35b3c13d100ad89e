import type { VNode } from "preact";
import type { RuleKind } from "../api";
import { DEFAULTED, LIST, NUMBER, PAIRS, REQUIRED } from "../editing/codecs";
import { isMapping, listOf, textOf, type Path, type Value } from "../editing/document";
import { useDraftContext } from "../editing/draft";
import { Check, Choice, Field, Input, Labelled, Problem, RemoveButton } from "../editing/fields";

function Block(): VNode {
  const draft = useDraftContext();
  const resets = textOf(draft.get(["block"])).toLowerCase() === "reset";
  return (
    <fieldset>
      <legend>Block</legend>
      <Choice
        label="With"
        options={[
          ["status", "An error response"],
          ["reset", "A connection reset"],
        ]}
        value={resets ? "reset" : "status"}
        choose={(how) => draft.set(["block"], how === "reset" ? how : 403)}
      />
      {!resets && <Field path={["block"]} label="Status" hint="403" codec={DEFAULTED} />}
    </fieldset>
  );
}

function Replacements({ path, label }: { path: Path; label: string }): VNode {
  const draft = useDraftContext();
  const all = listOf(draft.get(path));
  return (
    <Labelled label={label}>
      {() => (
        <>
          {all.map((_, index) => (
            <div class="line">
              <Input path={[...path, index, "find"]} label="Find" hint="Find" codec={REQUIRED} />
              <Input path={[...path, index, "with"]} label="Replace with" hint="Replace with" codec={REQUIRED} />
              <Check path={[...path, index, "regex"]} label="Regex" />
              <RemoveButton path={[...path, index]} label="Remove the replacement" />
            </div>
          ))}
          <Problem path={path} within />
          <button type="button" onClick={() => draft.set([...path, all.length], { find: "", with: "" })}>
            Add a replacement
          </button>
        </>
      )}
    </Labelled>
  );
}

function Rewrite(): VNode {
  const common = (side: string): VNode[] => [
    <Field path={["rewrite", side, "set_headers"]} label="Set headers" hint="Name: value" codec={PAIRS} lines={2} />,
    <Field path={["rewrite", side, "remove_headers"]} label="Remove headers" hint="Cookie, ETag" codec={LIST} />,
    <Replacements path={["rewrite", side, "replace_body"]} label="In the body" />,
  ];
  return (
    <>
      <fieldset>
        <legend>Change the request</legend>
        <Replacements path={["rewrite", "request", "replace_url"]} label="In the URL" />
        <Field
          path={["rewrite", "request", "set_query"]}
          label="Set parameters"
          hint="name: value"
          codec={PAIRS}
          lines={2}
        />
        <Field path={["rewrite", "request", "remove_query"]} label="Remove parameters" codec={LIST} />
        {common("request")}
      </fieldset>
      <fieldset>
        <legend>Change the response</legend>
        <Field path={["rewrite", "response", "status"]} label="Status" hint="As it is" codec={NUMBER} />
        {common("response")}
      </fieldset>
    </>
  );
}

function MapLocal(): VNode {
  return (
    <fieldset>
      <legend>Answer with</legend>
      <Field
        path={["map_local", "status"]}
        label="Status"
        hint="200"
        codec={{ ...NUMBER, parse: (text) => NUMBER.parse(text) ?? "" }}
      />
      <Field path={["map_local", "headers"]} label="Headers" hint="Name: value" codec={PAIRS} lines={2} />
      <Field path={["map_local", "body"]} label="Body" lines={8} />
      <Field path={["map_local", "file"]} label="Or a file" hint="Its whole path" />
    </fieldset>
  );
}

const PRESETS: [string, string][] = [
  ["2g", "2G"],
  ["3g", "3G"],
  ["4g", "4G"],
  ["dsl", "DSL"],
  ["satellite", "Satellite"],
  ["custom", "Custom"],
];

function Network(): VNode {
  const draft = useDraftContext();
  const written = draft.get(["network"]);
  const custom = written === undefined || isMapping(written);
  return (
    <fieldset>
      <legend>Network</legend>
      <Choice
        label="Preset"
        options={PRESETS}
        value={custom ? "custom" : textOf(written).toLowerCase()}
        choose={(preset) => draft.set(["network"], preset === "custom" ? { latency: "300ms" } : preset)}
      />
      {custom && [
        <Field path={["network", "latency"]} label="Latency" hint="None; or 300ms" />,
        <Field path={["network", "download"]} label="Download" hint="Unlimited; or 200kB/s" />,
        <Field path={["network", "upload"]} label="Upload" hint="Unlimited; or 50kB/s" />,
      ]}
    </fieldset>
  );
}

export const RULE_KINDS: Record<RuleKind, { label: string; start: Value; Editor: () => VNode }> = {
  block: { label: "Block List", start: 403, Editor: Block },
  rewrite: { label: "Rewrite", start: { request: { set_headers: { "X-Debug": "1" } } }, Editor: Rewrite },
  map_local: { label: "Map Local", start: { status: 200, body: "{}" }, Editor: MapLocal },
  network: { label: "Network Conditions", start: "3g", Editor: Network },
};

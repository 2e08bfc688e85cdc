import assert from "node:assert/strict";
import { test } from "node:test";
import { withPreset } from "../page/input/presets";

/** Settings without `flux`, and the same with it. A tick leads from either to the other. */
const BOTH_WAYS = [
  ['{\n  "presets": []\n}\n', '{\n  "presets": ["flux"]\n}\n'],
  ['{"presets": [\n  "istio"\n], "a": 1.0}', '{"presets": [\n  "istio", "flux"\n], "a": 1.0}'],
  ["# Ours\npresets: [karmada]   # for etcd\na: 0755", "# Ours\npresets: [karmada, flux]   # for etcd\na: 0755"],
  ["presets:\n- istio # mesh\n# - kamaji\na: b\n", "presets:\n- istio # mesh\n- flux\n# - kamaji\na: b\n"],
  [
    "presets:\n  - name: a\n    namespaces: [b]\nc: d\n",
    "presets:\n  - name: a\n    namespaces: [b]\n  - flux\nc: d\n",
  ],
  ["presets:\n  - &a istio\nb: *a\n", "presets:\n  - &a istio\n  - flux\nb: *a\n"],
] as const;

const TICKED = [
  ["", "presets: [cozystack, flux]\n"],
  ["# None yet", "# None yet\npresets: [cozystack, flux]\n"],
  ["---\n  warnOnly: true\n", "---\n  warnOnly: true\n  presets: [cozystack, flux]\n"],
  ['{"warnOnly":true}', '{"presets": ["cozystack", "flux"], "warnOnly":true}'],
  ["presets:\n  # - istio\n  # - kamaji\na: b\n", "presets: [cozystack, flux]\n  # - istio\n  # - kamaji\na: b\n"],
  ["presets:\n  - istio", "presets:\n  - istio\n  - flux"],
  ["a: &all [istio]\npresets: *all\n", undefined],
] as const;

const UNTICKED = [
  ["presets: [flux, istio]", "presets: [istio]"],
  ["presets:\n  # Why.\n  - flux # Since May.\n  - istio\n", "presets:\n  # Why.\n  # Since May.\n  - istio\n"],
  ["presets: # Ours.\n  - flux\na: b\n", "presets: [] # Ours.\na: b\n"],
  ["presets:\n  - {name: flux, namespaces: [a]}\n", undefined],
  ["presets: [&a flux]\nb: *a\n", undefined],
] as const;

test("a tick adds or removes one name, and keeps every other character", () => {
  for (const [without, ticked] of [...BOTH_WAYS, ...TICKED]) assert.equal(withPreset(without, "flux", true), ticked);
  for (const [without, ticked] of BOTH_WAYS) assert.equal(withPreset(ticked, "flux", false), without);
  for (const [ticked, without] of UNTICKED) assert.equal(withPreset(ticked, "flux", false), without);
});

test("the platform's preset goes first, since the first engine that matches wins", () => {
  assert.equal(withPreset("presets: [flux]", "cozystack", true), "presets: [cozystack, flux]");
  assert.equal(withPreset("presets:\n  - flux\n", "cozystack", true), "presets:\n  - cozystack\n  - flux\n");
});

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Request } from "./core/shapes";
import { useAudit } from "./core/use-audit";
import { Manifests } from "./input/manifests";
import { DEFAULT_PRESET } from "./input/presets";
import { Settings } from "./input/settings";
import { exampleSources, filesToCheck, isExample } from "./input/sources";
import { Results } from "./results/results";

export function App(): JSX.Element {
  const [sources, setSources] = useState(exampleSources);
  const [namespace, setNamespace] = useState("default");
  const [settings, setSettings] = useState(`presets: [${DEFAULT_PRESET}]\n`);
  const request = useMemo<Request>(
    () => ({
      files: filesToCheck(sources),
      settings,
      // A space is hard to see, and no namespace has one.
      namespace: namespace.trim() || "default",
      now: (isExample(sources) ? Date.parse(EXAMPLE.day) : Date.now()) / 1000,
    }),
    [sources, settings, namespace],
  );
  const audit = useAudit(request);

  return (
    <>
      <a class="skip" href="#results">
        Skip to the results
      </a>
      <header>
        <h1>pki-contract</h1>
        <p>See a cluster's keys: who signs whom, what expires, and who can reach them.</p>
        <p class="private">Nothing leaves this page</p>
      </header>
      <main>
        <div class="input">
          <Manifests sources={sources} onChange={setSources} namespace={namespace} onNamespace={setNamespace} />
          <Settings text={settings} onChange={setSettings} report={audit.isBusy ? undefined : audit.report} />
        </div>
        <Results audit={audit} />
      </main>
    </>
  );
}

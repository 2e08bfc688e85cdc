import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { useAudit } from "./core/use-audit";
import { Manifests } from "./input/manifests";
import { Settings } from "./input/settings";
import { EXAMPLE_FILE, NO_SOURCES, ownFiles } from "./input/sources";
import { useLeaveWarning } from "./input/use-leave-warning";
import { Details } from "./results/details";
import { Summary } from "./results/summary";

export function App(): JSX.Element {
  const [sources, setSources] = useState(NO_SOURCES);
  const [namespace, setNamespace] = useState("");
  const [settings, setSettings] = useState("");
  const [attempt, setAttempt] = useState(0);
  useLeaveWarning(`${sources.text}${settings}`.trim() !== "" || sources.files.length > 0);

  // The example is never among the user's sources. It only stands in while there are none.
  const request = useMemo(() => {
    const files = ownFiles(sources);
    const isExample = files.length === 0;
    const now = (isExample ? Date.parse(EXAMPLE.day) : Date.now()) / 1000;
    // A space is hard to see, and no namespace has one.
    const input = { files: isExample ? [EXAMPLE_FILE] : files, settings, namespace: namespace.trim(), now };
    return { ...input, isExample, revision: sources.revision, attempt };
  }, [sources, settings, namespace, attempt]);
  const audit = useAudit(request);
  const { checked, refusal } = audit;
  const isBusy = audit.request !== request;

  // Typing draws none of this again. Other manifests start with no filter, no page and nothing chosen.
  const revision = audit.request?.revision;
  const details = useMemo(() => checked && <Details key={revision} {...checked} />, [checked, revision]);
  return (
    <>
      <header>
        <h1>pki-contract</h1>
        <p>See a cluster's keys: who signs whom, what expires, and who can get them.</p>
        <p class="private">Nothing leaves this page</p>
      </header>
      <main aria-busy={isBusy}>
        <Summary audit={audit} isBusy={isBusy} isExample={request.isExample} onRetry={() => setAttempt(attempt + 1)} />
        <div class="input">
          <Manifests
            sources={sources}
            onChange={setSources}
            namespace={namespace}
            onNamespace={setNamespace}
            problem={refusal?.of === "namespace" ? refusal.problem : undefined}
          />
          <Settings
            text={settings}
            onChange={setSettings}
            checked={isBusy ? undefined : checked}
            isExample={request.isExample}
            problem={refusal?.of === "settings" ? refusal.problem : undefined}
          />
        </div>
        {details}
      </main>
    </>
  );
}

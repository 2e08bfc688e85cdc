// The tests' manifests.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "pki-contract-web-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function file(name: string, content: string | Buffer): string {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export const secret = (metadata: object, stringData: object = {}): object => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata,
  stringData,
});

/** A Secret that the default contract denies: a tenant receives it, and it has a key's header. */
export const leak = (name: string, field = "key"): object =>
  secret(
    { name, namespace: "tenant-a", labels: { "apps.cozystack.io/user-secret": "true" } },
    { [field]: "-----BEGIN PRIVATE KEY-----" },
  );

export const list = (items: object[]): string => JSON.stringify({ apiVersion: "v1", kind: "List", items });

export const clean = (name: string): object => secret({ name, namespace: "tenant-a" });

/** `place` is `NAMESPACE/NAME` or `NAME`. */
export function object(apiVersion: string, kind: string, place: string, rest: object): object {
  const [name, namespace] = place.split("/").reverse();
  return { apiVersion, kind, metadata: { name, namespace }, ...rest };
}

const RBAC = "rbac.authorization.k8s.io";

/** Lets the group do this with everything of these resources, in the whole cluster. */
export const grant = (group: string, verb: string, resource: string): object[] => [
  object(`${RBAC}/v1`, "ClusterRole", group, { rules: [{ apiGroups: ["*"], resources: [resource], verbs: [verb] }] }),
  object(`${RBAC}/v1`, "ClusterRoleBinding", group, {
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: group },
    subjects: [{ apiGroup: RBAC, kind: "Group", name: group }],
  }),
];

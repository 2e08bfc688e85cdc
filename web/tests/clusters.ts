// Whole dumps, each made once for both browsers.
import { file, grant, list, object } from "./inputs";
import { bundle, ca, leaf, tls } from "./pki";

function once(name: string, make: () => Promise<object[]>): () => Promise<string> {
  let path: Promise<string> | undefined;
  return () => {
    path ??= make().then((objects) => file(name, list(objects)));
    return path;
  };
}

const CERT_MANAGER = "cert-manager.io/v1";

const certificate = (place: string, kind: string, name: string, spec: object): object =>
  object(CERT_MANAGER, "Certificate", place, {
    spec: { secretName: place.split("/")[1], issuerRef: { kind, name }, ...spec },
  });

/** A CA and 1,999 leaves. `leaf-1700` has three and a half days left, and the others a year. */
export const manyLeaves = once("leaves.json", async () => {
  const signer = await ca("shop-ca");
  const secrets = [tls("shop/shop-ca", signer)];
  for (let at = 1; at < 2000; at++) {
    secrets.push(tls(`shop/leaf-${at}`, await leaf(`leaf-${at}`, { signer, days: at === 1700 ? 3.5 : 365 })));
  }
  return secrets;
});

/** Sixty teams, each with a CA called `db` and its leaf. The last one's key has a copy. */
export const manyCas = once("cas.json", async () => {
  const objects: object[] = [];
  for (let team = 0; team < 60; team++) {
    const signer = await ca("db");
    objects.push(tls(`team-${team}/db-ca`, signer), tls(`team-${team}/db`, await leaf(`db-${team}`, { signer })));
    if (team === 59) objects.push(tls("zoo/copy", signer));
  }
  return objects;
});

/** Shapes that are easy to draw wrongly. */
export const shapes = once("shapes.json", async () => {
  let signer = await ca("chain-1");
  const objects = [tls("chain/ca-1", signer)];
  for (let level = 2; level <= 12; level++) {
    signer = await ca(`chain-${level}`, { signer });
    objects.push(tls(`chain/ca-${level}`, signer));
  }
  const [a, b] = [await ca("ring-a"), await ca("ring-b")];
  const absent = await ca("absent");
  return [
    ...objects,
    tls("ring/a", await ca("ring-a", { signer: b, keys: a.keys })),
    tls("ring/b", await ca("ring-b", { signer: a, keys: b.keys })),
    bundle("roots/both", await ca("twin", { days: -1.5 }), await ca("twin")),
    tls("web/orphan", await leaf("orphan", { signer: absent })),
    object(CERT_MANAGER, "Issuer", "chain/first", { spec: { ca: { secretName: "ca-1" } } }),
    certificate("chain/wanted", "Issuer", "first", { isCA: true, commonName: "wanted" }),
  ];
});

/** A company's CA, whose root's key is elsewhere. It has an administrator, a leak and three outages. */
export const company = once("company.json", async () => {
  const root = await ca("Corp Root");
  const [signer, earlier] = [await ca("Corp CA", { signer: root }), await ca("Earlier CA")];
  const volumes = [
    { name: "tls", secret: { secretName: "web-tls" } },
    { name: "trust", configMap: { name: "trust" } },
  ];
  const volumeMounts = volumes.map(({ name }) => ({ name, mountPath: `/${name}` }));
  const host = "elsewhere.example";
  return [
    bundle("argocd/trust", root),
    bundle("shop/trust", root),
    tls("cert-manager/corp-ca", signer),
    object(CERT_MANAGER, "ClusterIssuer", "corp", { spec: { ca: { secretName: "corp-ca" } } }),
    tls("shop/web-tls", await leaf("web.example", { signer })),
    certificate("shop/web-tls", "ClusterIssuer", "corp", { dnsNames: ["web.example"] }),
    object("v1", "Pod", "shop/web", { spec: { containers: [{ name: "web", image: "web", volumeMounts }], volumes } }),
    object("networking.k8s.io/v1", "Ingress", "shop/web", {
      spec: { tls: [{ hosts: [host], secretName: "web-tls" }], rules: [{ host }] },
    }),
    bundle("shop/earlier", earlier),
    tls("shop/api-tls", await leaf("api.example", { signer: earlier })),
    certificate("shop/api-tls", "ClusterIssuer", "corp", { dnsNames: ["api.example"] }),
    object("external-secrets.io/v1alpha1", "PushSecret", "cert-manager/backup", {
      spec: { secretStoreRefs: [{ name: "vault" }], selector: { secret: { name: "corp-ca" } }, data: [{ match: {} }] },
    }),
    ...grant("admins", "*", "*"),
    ...grant("helpdesk", "get", "secrets"),
    ...grant("developers", "create", "certificates"),
  ];
});

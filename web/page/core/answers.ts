// Written by `make generated`, from the Rust types in and behind web/src/answers.rs.

/**
 * What a finding is about. Where a field is an item of a list, this tells one item from another, so
 * that a baseline need go by neither its position nor the message.
 */
export type About = {
/**
 * Who gets something, spelled as in the settings.
 */
subject?: string,
/**
 * A key, as `publicKeys` spells it.
 */
pin?: string,
/**
 * A host, a Secret or another name, as the message quotes it.
 */
name?: string,
/**
 * A second object, as `Kind/NAMESPACE/NAME` or `Kind/NAME`.
 */
object?: string,
/**
 * The guarded Secrets that are within reach, each as `NAMESPACE/NAME`.
 */
keys?: Array<string>, };

export type Action = "trust" | "wait" | "switch" | "reissue" | "restart" | "remove";

/**
 * As JSON it is also a baseline.
 */
export type CheckAnswer = { version: number, findings: Array<Reported>, summary: Summary, notes: Array<Note>, unreadable: Array<Unreadable>, passedOver: Array<PassedOver>, staleExceptions: Array<StaleException>, };

/**
 * What there is to say of one row of the inventory.
 */
export type Chosen = {
/**
 * Absent unless a Secret has the key.
 */
whoCan: WhoCanAnswer | null,
/**
 * Absent unless it is a CA.
 */
impact: Impact | null, users: Array<Place>, };

/**
 * What a row stands for.
 */
export type Content = "certificate" | "key" | "request" | "bundle";

/**
 * The worst first.
 */
export type Exposure = "yes" | "inline" | "reachable" | "copied" | "unknown" | "unguarded" | "no";

/**
 * An object that holds a distinct certificate, or its key.
 */
export type Held = { place: Place, has_key: boolean, };

/**
 * In the inventory by object, a row describes an object's main certificate, and any other that expires
 * sooner has an extra row. In the distinct one, `place` is the certificate's home. Text that is not
 * known is empty.
 */
export type Holding = { place: Place, content: Content,
/**
 * The entry's role, or else what the content suggests.
 */
role: string, owner: string,
/**
 * What to call it: the common name, or else the organisation, or else the first DNS name.
 */
title: string,
/**
 * The common name.
 */
subject: string,
/**
 * The issuer's common name, or a Certificate's `Kind/name`.
 */
issuer: string,
/**
 * `NAMESPACE/NAME` of the Secret with the key whose signature was verified, or else the issuer's name.
 */
signer: string, signature: Signature,
/**
 * The position of the signer's row, if it is in the list.
 */
signed_by: number | null,
/**
 * The position of the row that holds the same certificate with its key, or else of its first copy.
 */
same_as: number | null,
/**
 * The pin, as `publicKeys` takes it.
 */
public_key: string, expires: string,
/**
 * In Unix time.
 */
not_after: number | null, renewed_by: string,
/**
 * An `exposed` item of the settings matches it.
 */
exposed: boolean, exposure: Exposure,
/**
 * For a guarded key, how many subjects can get it that should not.
 */
reachable_by: number | null,
/**
 * For a CA's key, how many subjects can get it, readers and trusted ones included.
 */
subjects: number | null,
/**
 * The PushSecrets that send the key to a store.
 */
pushed_by: Array<string>,
/**
 * A CA's key that also lies in another namespace, or outside a Secret.
 */
is_copied: boolean, field: string,
/**
 * The private key is in the object, or for a distinct row anywhere in the input.
 */
has_key: boolean, is_ca: boolean, dns_names: Array<string>, is_extra: boolean,
/**
 * Every certificate in the object. An extra row has none, and a distinct row its own.
 */
certificates: Array<Listed>,
/**
 * For a distinct row, every object that holds the certificate or its key. The key's home is the first.
 */
holders: Array<Held>, };

/**
 * Each list has an object once, in the order of the input.
 */
export type Impact = {
/**
 * The CA's pin, if its key or its certificate is in the input.
 */
pin: string | null,
/**
 * The pin of the CA that takes its place, if one was named.
 */
to: string | null,
/**
 * With `to`: nothing in the input still needs the old CA.
 */
mayRemove: boolean | null,
/**
 * In the order that causes no outage.
 */
steps: Array<Step>,
/**
 * What may depend on the CA and does not show in any object.
 */
unseen: Array<string>,
/**
 * The Secret with the CA's key, if the CA was named by its certificate.
 */
key: Array<Place>,
/**
 * Other objects that hold the CA's private key.
 */
keyCopies: Array<Place>,
/**
 * The objects that use a certificate which it signed.
 */
signed: Array<Place>,
/**
 * The same for the CAs below it.
 */
signedBelow: Array<Place>,
/**
 * Those that name it as their issuer, and whose signature could not be checked.
 */
unverified: Array<Place>, issuers: Array<Place>,
/**
 * The Certificates, Ingresses and Gateways that those issuers serve.
 */
orders: Array<Place>,
/**
 * Other objects that hold its certificate, to trust it.
 */
bundles: Array<Place>,
/**
 * What mounts the CA or any of the above. A Deployment stands for its Pods.
 */
workloads: Array<Place>,
/**
 * The Ingresses, Gateways and ListenerSets that serve any of the above.
 */
servers: Array<Place>,
/**
 * What the input lacks, so that an empty list means "unknown".
 */
gaps: Array<string>, };

export type Item = {
/**
 * The object to act on.
 */
place: Place,
/**
 * The Bundle that reads it, the issuer that signs with it, or the Certificate that writes it.
 */
via: Place | null,
/**
 * May be empty.
 */
note: string,
/**
 * Absent if no new CA was named, or if the objects do not show it.
 */
done: boolean | null, };

export type KeyAnswer = { namespace: string, name: string, guarded: boolean,
/**
 * The Secret that has the original, as `NAMESPACE/NAME`.
 */
copyOf: string | null, pushedBy: Array<string>,
/**
 * By standing.
 */
access: Array<Row>,
/**
 * How many trusted subjects have a way, listed or not.
 */
trusted: number, };

export type Known = "known" | "unknown";

/**
 * What the labeller would do to an object.
 */
export type Labelled = { place: Place,
/**
 * A label with no value is removed.
 */
labels: { [key in string]: string | null }, };

/**
 * One certificate in one field.
 */
export type Listed = { field: string, subject: string, issuer: string,
/**
 * The pin, as `publicKeys` takes it.
 */
public_key: string, not_before: number, not_after: number, is_ca: boolean, has_key: boolean, };

/**
 * What a check could not judge, where that is no finding. The summary says so.
 */
export type NotChecked = {
/**
 * A word for programs, such as `consumers`.
 */
what: string, count: number,
/**
 * One sentence for people, which names no flag: the page shows it too.
 */
message: string, };

/**
 * A deputy that is installed, and whose ways are not followed.
 */
export type NotFollowed = { name: string,
/**
 * The object that shows it. Absent where only the settings do.
 */
through: string | null,
/**
 * Those who may write its objects and are not trusted.
 */
subjects: Array<Subject>, };

/**
 * Why a run may say less than it seems to.
 */
export type Note = "nothing-to-check" | "namespace-assumed" | "misnamed" | "no-entry-matches" | "no-bindings" | "old-baseline";

export type PassedOver = { reason: Reason, file: string,
/**
 * 0 for a whole file or folder.
 */
line: number, };

/**
 * All that was passed over for one reason, and where the first is.
 */
export type PassedOverParts = { number: number, noun: string, why: string, file: string, line: number, };

/**
 * Which object, and where it starts.
 */
export type Place = {
/**
 * The kind as the object spells it, such as `Secret` or `HelmRelease`.
 */
kind: string,
/**
 * Empty for an object of the whole cluster.
 */
namespace: string,
/**
 * `(invalid name)` if Kubernetes would refuse it, since a typo can put a secret value there.
 */
name: string, file: string,
/**
 * 0 for an object that comes from a cluster.
 */
line: number, };

export type Reason = "sops" | "placeholder" | "helm-template" | "template" | "chart-file" | "kustomize-patch" | "not-an-object" | "other-repository" | "not-a-regular-file" | "excluded" | "git-ignored" | "untracked" | "other-format";

/**
 * Why nothing was checked.
 */
export type Refusal = { of: "settings" | "namespace", problem: string, };

export type Report = {
/**
 * In Unix time.
 */
now: number, objects: number, check: CheckAnswer, labelled: Array<Labelled>,
/**
 * What `inventory --distinct` lists.
 */
inventory: Array<Holding>,
/**
 * The objects with a part that the inventory could not search.
 */
unopened: Array<Place>, passedOver: Array<PassedOverParts>, outageRules: Array<string>, };

export type Reported = { action: Severity,
/**
 * For a field that is absent, the line of the nearest one around it.
 */
fieldLine: number,
/**
 * The other objects involved.
 */
related: Array<Place>,
/**
 * The rule's name.
 */
rule: string, field: string,
/**
 * What is wrong; what to do.
 */
message: string, about?: About,
/**
 * The day on which a forecast comes true, as `YYYY-MM-DD`.
 */
date?: string,
/**
 * False if it rests on something that cannot be seen.
 */
certain: boolean,
/**
 * The kind as the object spells it, such as `Secret` or `HelmRelease`.
 */
kind: string,
/**
 * Empty for an object of the whole cluster.
 */
namespace: string,
/**
 * `(invalid name)` if Kubernetes would refuse it, since a typo can put a secret value there.
 */
name: string, file: string,
/**
 * 0 for an object that comes from a cluster.
 */
line: number, };

/**
 * One subject, with its most direct way.
 */
export type Row = { standing: Standing, ways: Array<Way>, subject: Subject, way: Way,
/**
 * The objects that make the way, and between them each subject that is acted as.
 */
through: Array<string>, trusted: boolean, reader: boolean,
/**
 * False if it rests on something that the input does not show.
 */
certain: boolean, };

/**
 * The worse first.
 */
export type Severity = "deny" | "warn";

export type Signature = "itself" | "verified" | "unverified" | "none";

/**
 * An exception that silences nothing in the input.
 */
export type StaleException = {
/**
 * The position under `exceptions`.
 */
index: number, reason: string, hasExpired: boolean, };

export type Standing = "outsider" | "holder" | "reader" | "trusted" | "uncertain" | "signature";

export type Step = { action: Action, title: string,
/**
 * Absent if no new CA was named, or if nothing is known to be left and some of it cannot be seen.
 */
done: boolean | null, items: Array<Item>, };

/**
 * A user, a group or a ServiceAccount, spelled as in the settings: `User/NAME`, `Group/NAME` or
 * `ServiceAccount/NAMESPACE/NAME`.
 */
export type Subject = string;

export type Subjects = {
/**
 * By standing.
 */
access: Array<Row>,
/**
 * How many trusted subjects have a way, listed or not.
 */
trusted: number, };

export type Summary = { checked: number,
/**
 * Objects that were only searched for private keys.
 */
otherKinds: number, denials: number, warnings: number, excepted: number, inBaseline: number,
/**
 * Present with `--against`: the findings that are no news.
 */
alreadyStored?: number,
/**
 * Present with `--repository`.
 */
filesSearched?: number, notChecked: Array<NotChecked>, };

/**
 * A part of a file that could not be read. It quotes nothing.
 */
export type Unreadable = { file: string,
/**
 * 0 where it concerns the whole file.
 */
line: number, problem: string, };

/**
 * From the most direct to the least.
 */
export type Way = "read" | "workload" | "exec" | "grant" | "node" | "deputy" | "become" | "copy" | "host" | "webhook" | "issuer";

export type WhoCanAnswer = {
/**
 * Those who get every key. Empty where there is only one key.
 */
everyKey: Subjects, keys: Array<KeyAnswer>, answer: Known, notFollowed: Array<NotFollowed>,
/**
 * What the input lacks, each in one sentence.
 */
lacks: Array<string>, };

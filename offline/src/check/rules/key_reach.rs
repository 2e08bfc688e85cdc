//! `key-reach` by ways of any number of steps, in place of the one step that admission follows.

use std::collections::HashSet;
use std::ptr;

use pki_contract::internals::material::Budget;
use pki_contract::internals::rules::core::{lookup_failed, unchecked};
use pki_contract::internals::rules::custody::key_reach::{KEYS_SHOWN, RULE, first_of, message};
use pki_contract::internals::rules::{self, Case};

use super::open_way;
use crate::check::admission::is_binding;
use crate::check::prelude::*;
use crate::count;
use crate::reach::{Leak, LeakKind, Reach};

pub static CHECK: Check = Check { reports: &[&RULE, &open_way::RULE], run };

const SUBJECTS_SHOWN: usize = 3;

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let (contract, reach) = (scene.index.contract, Reach::new(scene.index));
    let (keys, objects) = (reach.guarded_keys(), &scene.index.manifests.objects);
    let bindings: Vec<_> = objects.iter().filter(|object| is_binding(object)).collect();
    let leaks = if keys.is_empty() { Vec::new() } else { reach.leaks(&keys) };
    if RULE.action(contract) == Action::Deny {
        add_what_admission_denies(scene, &leaks, out);
    }
    if keys.is_empty() {
        let unchecked = count(bindings.len(), "binding");
        let message = format!(
            "No key is guarded, so what {unchecked} may open was not checked; name your CAs under `custody`."
        );
        return out.not_checked("bindings", bindings.len(), message);
    }
    for binding in bindings {
        out.count_as_checked(binding);
    }
    for leak in &leaks {
        out.add(leak.object, finding(leak)).related(leak.related.iter().copied());
    }
    for (object, fault) in &reach.faults {
        out.add(object, unchecked::RULE.finding(fault.field.clone(), fault.problem));
    }
    // Only then does the input stand for the whole cluster.
    if contract.settings.lookups == Some(true) {
        for (binding, role) in reach.absent_roles(&keys) {
            let message = format!("{role} is not in the input, so what it opens is unknown; add it");
            out.add(binding, lookup_failed::RULE.finding("roleRef", message));
        }
    }
    note_what_is_not_followed(&reach, out);
}

fn finding(leak: &Leak) -> rules::Finding {
    let Leak { subjects, way, .. } = leak;
    let who = first_of(subjects, subjects.len(), SUBJECTS_SHOWN);
    let what = first_of(&leak.keys, leak.keys.len(), KEYS_SHOWN);
    let mut about = About { keys: leak.keys.iter().map(|key| key.full_name()).collect(), ..About::default() };
    let finding = match &leak.kind {
        LeakKind::Binding => {
            about.subject = subjects.first().map(|subject| subject.as_str().into());
            RULE.finding(leak.field.clone(), message(&who, &what, *way, leak.acting_as.as_ref()))
        }
        LeakKind::Transfer { stores } => {
            let who = if subjects.is_empty() { format!("all who read {stores}") } else { who };
            let fix = "take only the certificate, or remove this object and replace the key";
            RULE.finding(leak.field.clone(), format!("lets {who} get the key of {what}, by `deputy`; {fix}"))
        }
        LeakKind::Setting { deputy, fix } => {
            about.name = Some(Quoted(deputy).to_string());
            open_way::finding(leak, deputy, &who, &what, fix)
        }
    };
    if leak.is_certain { finding.about(about) } else { finding.about(about).uncertain() }
}

/// Admission sees neither Pods nor Secrets, and so also refuses a way into a Pod that has no key today, or
/// to a key that is yet to be made. A check that passed such a binding would pass what the cluster refuses.
fn add_what_admission_denies<'a>(scene: &Scene<'_, 'a>, leaks: &[Leak], out: &mut Findings<'a>) {
    let known: HashSet<_> = leaks.iter().map(|leak| (ptr::from_ref(leak.object), &leak.field)).collect();
    for binding in scene.index.manifests.documents.iter().filter(|document| is_binding(document)) {
        let (write, budget, mut found) = (binding.write(), Budget::default(), rules::Findings::default());
        let Ok(resource) = write.parse(&budget) else { continue };
        let case = Case::new(scene.context(), &resource);
        if RULE.checks.iter().try_for_each(|check| check.run(&case, &mut found)).is_err() {
            continue;
        }
        for finding in found.into_list().into_iter().filter(|finding| finding.rule == RULE.name) {
            if !known.contains(&(ptr::from_ref::<Object>(binding), &finding.field)) {
                out.add(binding, finding.uncertain());
            }
        }
    }
}

fn note_what_is_not_followed(reach: &Reach, out: &mut Findings) {
    let unseen = reach.unseen_subjects().len();
    let message = format!(
        "{} may get every key by a privileged Pod or a webhook, which depends on what no object shows; `who-can` lists them.",
        count(unseen, "more subject")
    );
    out.not_checked("ways", unseen, message);

    let deputies = reach.not_followed().iter();
    let open = deputies.filter(|deputy| deputy.subjects.iter().any(|subject| !reach.gets_every_key(subject)));
    let mut names: Vec<_> = open.map(|deputy| Quoted(&deputy.name).to_string()).collect();
    names.dedup();
    let listed = first_of(&names, names.len(), SUBJECTS_SHOWN);
    out.not_checked(
        "deputies",
        names.len(),
        format!("Ways through {listed} are not followed; `who-can` lists who may use them."),
    );
}

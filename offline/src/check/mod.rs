//! `check`: first each object as the policy would judge it, then the rules that need several.

mod admission;
mod caused;
mod checked;
mod inline_key;
mod key_reach;
mod key_reused;
mod ledger;
mod lookups;
mod name_claimed;
mod rivals;
mod secret_conflict;

use pki_contract::internals::resource::{Cluster, Miss};
use pki_contract::internals::rules::{Clock, Context};

use crate::survey::index::Index;
use crate::{Manifests, Policy};
pub use checked::{Checked, Excepted, Reported};
use ledger::Ledger;
use lookups::InputCluster;

impl Policy {
    /// Judges at the Unix time `now`, as the labeller and the gate would together, and by the offline
    /// rules. `progress` is called once for each of `Manifests::known`.
    ///
    /// With `lookups: true` the input stands for the whole cluster. With the setting left out, a
    /// look-up counts where the input answers it. With `lookups: false` there are none.
    ///
    /// The index is for a caller that has more questions about the same input.
    pub fn check<'a>(
        &'a self,
        manifests: &'a Manifests,
        now: i64,
        progress: &(dyn Fn() + Sync),
    ) -> (Vec<Checked>, Index<'a>) {
        let lookups = self.0.settings.lookups;
        let absent = if lookups == Some(true) { Miss::NotFound } else { Miss::Unknown };
        let input = (lookups != Some(false)).then(|| InputCluster::new(&manifests.documents, absent));
        let context =
            || Context { cluster: input.as_ref().map(|input| input as &dyn Cluster), ..self.context(now) };

        let (checked, facts) = admission::judge_all(&context, manifests, progress);
        let index = Index::join(&self.0, manifests, facts);
        let mut ledger = Ledger::new(context(), manifests, checked);
        caused::check(&index, &mut ledger);
        inline_key::check(&index, &mut ledger);
        // After `inline_key`, whose `key-away` findings it defers to.
        key_reused::check(&index, &mut ledger);
        key_reach::check(&index, &mut ledger);
        name_claimed::check(&index, &mut ledger);
        secret_conflict::check(&index, &mut ledger);
        (ledger.into_list(), index)
    }

    pub(crate) fn context(&self, now: i64) -> Context<'_> {
        Context { contract: &self.0, clock: Clock::At(now), cluster: None }
    }
}

mod audit;
mod flux;
mod lifecycle;
mod lost_ca;
mod manual;
mod outage;
mod renewal;
mod rotation;

use super::stack::Stack;

pub type Scenario = (&'static str, fn(&Stack));

/// Cozystack's is last, since it moves cert-manager.
pub const ALL: &[Scenario] = &[
    ("manual", manual::the_readme_and_the_tutorial_end_in_a_denial),
    ("upgrade", lifecycle::the_released_chart_upgrades_rolls_back_and_uninstalls),
    ("dedicated", lifecycle::a_dedicated_server_runs_the_policies),
    ("glass", outage::the_glass_breaks_both_ways),
    ("outage", outage::pods_start_and_a_renewal_waits_for_policy_server),
    ("audit", audit::the_scanner_fails_a_stored_leak),
    ("renewal", renewal::cert_manager_renews_under_inits_contract),
    ("lost-ca", lost_ca::a_ca_is_saved_from_an_upgrade_and_a_deletion),
    ("rotation", rotation::the_plan_for_a_new_root_causes_no_outage),
    ("flux", flux::edit_in_one_namespace_gives_the_key_until_the_flag_is_set),
    ("cozystack", renewal::cert_manager_renews_under_cozystacks_contract),
];

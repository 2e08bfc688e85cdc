//! What a role allows, as far as that bears on keys.

use pki_contract::internals::resource::rbac::{Objects, Permission, PolicyRule, way};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Power {
    ReadSecrets,
    CreateSecrets,
    RunPods,
    EnterPods,
    AddContainers,
    ProxyNodes,
    WriteRoleBindings,
    WriteClusterRoleBindings,
    BindRoles,
    BindClusterRoles,
    WriteRoles,
    WriteClusterRoles,
    EscalateRoles,
    EscalateClusterRoles,
    ImpersonateUsers,
    ImpersonateGroups,
    ImpersonateAccounts,
    CreateTokens,
    RequestCertificates,
    WriteExternalSecrets,
    WritePushSecrets,
    WriteClusterStores,
}

/// Whether it matters for which objects a power holds.
#[derive(PartialEq)]
enum Names {
    Matter,
    /// Who may change one Deployment can have it mount any Secret.
    AnyWillDo,
}

const IMPERSONATE: &[&str] = &["impersonate"];
const CERT_MANAGER: &str = "cert-manager.io";
const EXTERNAL_SECRETS: &str = "external-secrets.io";

const PERMISSIONS: [(Power, Permission, Names); 22] = [
    (Power::ReadSecrets, way::READ_SECRETS, Names::Matter),
    (
        Power::CreateSecrets,
        Permission { resources: &[("", "secrets")], named: &[], unnamed: &["create"] },
        Names::AnyWillDo,
    ),
    (Power::RunPods, way::RUN_PODS, Names::AnyWillDo),
    (Power::EnterPods, way::ENTER_PODS, Names::Matter),
    (Power::AddContainers, way::ADD_CONTAINERS, Names::AnyWillDo),
    (Power::ProxyNodes, way::PROXY_NODES, Names::AnyWillDo),
    (Power::WriteRoleBindings, way::WRITE_ROLE_BINDINGS, Names::AnyWillDo),
    (Power::WriteClusterRoleBindings, way::WRITE_CLUSTER_ROLE_BINDINGS, Names::AnyWillDo),
    (Power::BindRoles, way::BIND_ROLES, Names::Matter),
    (Power::BindClusterRoles, way::BIND_CLUSTER_ROLES, Names::Matter),
    (Power::WriteRoles, way::WRITE_ROLES, Names::Matter),
    (Power::WriteClusterRoles, way::WRITE_CLUSTER_ROLES, Names::Matter),
    (Power::EscalateRoles, way::ESCALATE_ROLES, Names::Matter),
    (Power::EscalateClusterRoles, way::ESCALATE_CLUSTER_ROLES, Names::Matter),
    (Power::ImpersonateUsers, Permission::by_name(&[("", "users")], IMPERSONATE), Names::Matter),
    (Power::ImpersonateGroups, Permission::by_name(&[("", "groups")], IMPERSONATE), Names::Matter),
    (Power::ImpersonateAccounts, Permission::by_name(&[("", "serviceaccounts")], IMPERSONATE), Names::Matter),
    (Power::CreateTokens, Permission::by_name(&[("", "serviceaccounts/token")], &["create"]), Names::Matter),
    (
        Power::RequestCertificates,
        Permission::to_write(&[(CERT_MANAGER, "certificates"), (CERT_MANAGER, "certificaterequests")]),
        Names::AnyWillDo,
    ),
    (
        Power::WriteExternalSecrets,
        Permission::to_write(&[
            (EXTERNAL_SECRETS, "externalsecrets"),
            (EXTERNAL_SECRETS, "clusterexternalsecrets"),
        ]),
        Names::AnyWillDo,
    ),
    (Power::WritePushSecrets, Permission::to_write(&[(EXTERNAL_SECRETS, "pushsecrets")]), Names::AnyWillDo),
    (
        Power::WriteClusterStores,
        Permission::to_write(&[(EXTERNAL_SECRETS, "clustersecretstores")]),
        Names::AnyWillDo,
    ),
];

/// The powers that a role has, each with the objects that it holds for.
#[derive(Clone, Default)]
pub struct Powers(Vec<(Power, Objects)>);

static NO_OBJECTS: Objects = Objects::Named(Vec::new());

impl Powers {
    pub fn of(rules: &[PolicyRule]) -> Self {
        let mut powers = Vec::new();
        for (power, permission, names) in &PERMISSIONS {
            let objects = permission.granted_by(rules);
            if !objects.is_none() {
                powers.push((*power, if *names == Names::Matter { objects } else { Objects::All }));
            }
        }
        Self(powers)
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Power, Objects)> {
        self.0.iter()
    }

    pub fn get(&self, power: Power) -> &Objects {
        self.0.iter().find(|(own, _)| *own == power).map_or(&NO_OBJECTS, |(_, objects)| objects)
    }

    pub fn has(&self, power: Power) -> bool {
        !self.get(power).is_none()
    }

    /// Says whether anything was new.
    pub fn add(&mut self, other: &Self) -> bool {
        let mut has_grown = false;
        for (power, more) in &other.0 {
            match (self.0.iter_mut().find(|(own, _)| own == power).map(|(_, own)| own), more) {
                (Some(Objects::All), _) => continue,
                (Some(Objects::Named(own)), Objects::Named(more)) => {
                    if more.iter().all(|name| own.binary_search(name).is_ok()) {
                        continue;
                    }
                    own.extend(more.iter().cloned());
                    own.sort();
                    own.dedup();
                }
                (Some(own), Objects::All) => *own = Objects::All,
                (None, _) => self.0.push((*power, more.clone())),
            }
            has_grown = true;
        }
        has_grown
    }
}

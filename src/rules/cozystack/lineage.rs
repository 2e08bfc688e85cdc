//! The labels of Cozystack's lineage webhook.

pub const TENANT_RESOURCE: &str = "internal.cozystack.io/tenantresource";
pub const MANAGED: &str = "internal.cozystack.io/managed-by-cozystack";
pub const APPLICATION_GROUP: &str = "apps.cozystack.io/application.group";
pub const APPLICATION_KIND: &str = "apps.cozystack.io/application.kind";
pub const APPLICATION_NAME: &str = "apps.cozystack.io/application.name";

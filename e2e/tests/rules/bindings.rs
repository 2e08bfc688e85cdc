//! Roles and bindings that grant a key.

//! Who may hold and use a key.

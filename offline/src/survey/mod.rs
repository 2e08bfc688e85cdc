//! What several objects say together: one index of the input, and the rules and reports built on it.

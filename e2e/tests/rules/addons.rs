//! The presets for common add-ons.

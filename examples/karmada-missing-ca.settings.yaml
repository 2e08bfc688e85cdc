presets: [karmada]

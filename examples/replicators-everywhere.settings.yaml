presets: [replicators]

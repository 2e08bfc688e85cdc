presets: [educates]

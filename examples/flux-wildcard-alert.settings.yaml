presets: [flux]

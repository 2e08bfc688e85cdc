# Flux: which namespaces an Alert may watch. The switches are under `alerts` in the settings.

kinds: [Alert]

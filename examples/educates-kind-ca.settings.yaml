presets: [educates]
exceptions:
  - rules: [ca-key-copied]
    namespaces: ["*"]
    names: [educates-example-com-ca]
    reason: a throwaway CA for a kind cluster on one laptop

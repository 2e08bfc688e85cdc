presets:
  - name: hypershift
    namespaces: [clusters-*]
# The example's certificate lasts one year, as HyperShift's do.
rules: {expired: "off", renewal-due: "off"}

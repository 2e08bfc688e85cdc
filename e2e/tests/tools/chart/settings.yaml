good:
  - null
  - {presets: null, rules: null, exposed: null, custody: null, lookups: null, phase: all}
  - presets: [flux, {name: hypershift, namespaces: [a*, "!ab"], overrides: [{renewBefore: 0.5%}, {signedBy: [a, b]}]}]
    rules: {exposed-key: quarantine, expired: false, weak-crypto: "off", key-away: deny}
    alerts: {enableNamespaceWildcard: true}
    exceptions:
      - {rules: [expired], namespaces: ["*"], reason: a, until: "2028-02-29"}
      - {rules: [expired], namespaces: [""], reason: a, until: "2030-01-01T00:00:00Z"}
    exposed:
      - {labels: {a.b/c_d: "!x*", e: ""}}
      - {annotations: {any key: "any \"value\" \\ \n é"}}
      - {material: ["*-key", "!ca-key"], roles: [trust-anchor], labels: null}
      - {dataKeys: [a], exposed: null}
      - {labels: {roles: root*}, annotations: {maxDuration: long}}
    tenantRoles: [{exposed: false}]
    kinds: [Alert]
  - engines:
      - {name: bare, owner: "", match: {}, secrets: null, configMaps: null}
      - name: e
        owner: a.b
        tier: edge
        match: {names: [a-*-*, "!b"]}
        secrets:
          - {role: leaf, match: {issuers: [Issuer/a]}, signedBy: "*-*", signerConfigMap: "*", maxDuration: 1h30.5m}
          - {role: ca, match: {names: [a]}, signedBy: null, renewBefore: "0", referencedBy: Karmada}
          - {role: trust-anchor, match: {names: [a]}, exposableKubeconfigs: null}
    stamps: [{match: {names: [a]}, labels: {a/b: ""}}]
    caSources: [{match: {types: [a]}}]
    copies: [{match: {names: [a]}, firstSourceWins: true, source: a}, {match: {names: [a]}, firstSourceWins: false}]
    optIns: [{annotation: a, values: []}]
  - certificates:
      - {allow: {}}
      - {allow: {maxDuration: 2562047h}}
      - allow:
          ipAddresses: [192.0.2.1, 0.0.0.0/0, "::", "::1/128", "2001:db8::/32", "::ffff:192.0.2.0/120", "1:2:3:4:5:6:7:8", "1:2:3:4:5:6:7::"]
          usages: [s/mime, "* auth", "!any"]
          minDuration: 60m
          maxDuration: 1h
          keys: [{minSize: 2048}, {minSize: 256, maxSize: 256}, {maxSize: 4096}]
          otherNames: [{oid: 1.2.3, values: [a]}, {oid: 1.2.4}]
    custody:
      - name: CA
        namespaces: [pki]
        names: [ca]
        readers: [User/a/b, "!Group/b", ServiceAccount/*, ServiceAccount/a/b]
        publicFields: []
        publicKeys: ["sha256:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="]
      - {name: globs, namespaces: ["*", team-*, "!team-a*"], names: ["*.a.*", "*-ca", "!old-*"]}
    trusted: [Group/a]
    trustedRequesters: ["system:serviceaccount:a:*"]

# Each has one field at the top, which both errors must name.
bad:
  - {warnonly: true}
  - {warnOnly: "true"}
  - {lookups: 1}
  - {phase: gate}
  - {alerts: {enableWildcard: true}}
  - {presets: cozystack}
  - {presets: [cosystack]}
  - {presets: [{name: cosystack}]}
  - {presets: [{name: flux, namespace: [a]}]}
  - {presets: [{name: flux, namespaces: []}]}
  - {presets: [{name: flux, overrides: [{maxDuration: 90d}]}]}
  - {presets: [{name: flux, overrides: [{renewBefore: 100%}]}]}
  - {presets: [{name: flux, overrides: [{renewBefore: 0.0%}]}]}
  - {presets: [{name: flux, overrides: [{referencedBy: Pod}]}]}
  - {rules: {exposed-keys: deny}}
  - {rules: {expired: true}}
  - {rules: {expired: null}}
  - {rules: {expired: quarantine}}
  - {kinds: [Pod]}
  - {exceptions: [{rules: [], namespaces: [a], reason: a}]}
  - {exceptions: [{rules: [all], namespaces: [a], reason: a}]}
  - {exceptions: [{rules: [expired], reason: a}]}
  - {exceptions: [{rules: [expired], namespaces: [a], reason: " "}]}
  - {exceptions: [{rules: [expired], namespaces: [a], reason: a, until: "2027-02-29"}]}
  - {exceptions: [{rules: [expired], namespaces: [a], reason: a, until: "2027-01-01T12:00:00Z"}]}
  - {exposed: [{}]}
  - {exposed: [null]}
  - {exposed: [{labels: {}}]}
  - {exposed: [{names: ["!a"]}]}
  - {exposed: [{names: a}]}
  - {exposed: [{names: [a], exposed: true}]}
  - {exposed: [{names: [a], dataKeys: []}]}
  - {exposed: [{labels: {a: true}}]}
  - {exposed: [{labels: {a b: c}}]}
  - {exposed: [{labels: {a: b c}}]}
  - {exposed: [{labels: {pki-contract/role: ca}}]}
  - {exposed: [{roles: [anchor]}]}
  - {exposed: [{material: [key]}]}
  - {tenantRoles: [{}]}
  - {caSources: [{match: {}}]}
  - {copies: [{match: {}}]}
  - {copies: [{match: {names: [a]}, firstSourceWins: true}]}
  - {stamps: [{match: {}, labels: {a: b}}]}
  - {stamps: [{match: {names: [a]}, labels: {}}]}
  - {stamps: [{match: {names: [a]}, labels: {a: "*"}}]}
  - {stamps: [{match: {names: [a]}, labels: {pki-contract/role: ca}}]}
  - {stamps: [{match: {names: [a]}, labels: {internal.cozystack.io/tenantresource: "true"}}]}
  - {engines: [{name: ""}]}
  - {engines: [{name: a, owner: a b}]}
  - {engines: [{name: a, configMaps: [{}]}]}
  - {engines: [{name: a, secrets: [{role: leaf, match: {}}]}]}
  - {engines: [{name: a, secrets: [{role: root, match: {names: [a]}}]}]}
  - {engines: [{name: a, secrets: [{role: leaf, match: {names: [a]}, referencedBy: Pod}]}]}
  - {engines: [{name: a, secrets: [{role: leaf, match: {names: [a*, b]}, signedBy: c*}]}]}
  - {engines: [{name: a, secrets: [{role: leaf, match: {types: [a]}, signerConfigMap: c*}]}]}
  - {engines: [{name: a, secrets: [{role: trust-anchor, match: {names: [a]}, exposableKubeconfigs: [a]}]}]}
  - {certificates: [{allow: {isCa: false}}]}
  - {certificates: [{allow: {usages: [server-auth]}}]}
  - {certificates: [{allow: {maxDuration: -1h}}]}
  - {certificates: [{allow: {minDuration: 61m, maxDuration: 1h}}]}
  - {certificates: [{allow: {keys: [{minSize: 2, maxSize: 1}]}}]}
  - {certificates: [{allow: {keys: [{minSize: -1}]}}]}
  - {certificates: [{allow: {ipAddresses: [192.0.2.0/33]}}]}
  - {certificates: [{allow: {ipAddresses: [192.0.2.256]}}]}
  - {certificates: [{allow: {ipAddresses: ["1::2::3"]}}]}
  - {custody: [{name: a, namespaces: [a]}]}
  - {custody: [{name: "", namespaces: [a], names: [a]}]}
  - {custody: [{name: a, namespaces: [a], names: [a], readers: [alice]}]}
  - {custody: [{name: a, namespaces: [a], names: [a], publicKeys: ["sha256:AAAA"]}]}
  - {custody: [{name: a, namespaces: [a], names: [a], publicKeys: ["sha256:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFV="]}]}
  - {trusted: [ServiceAccount/a]}
  - {trustedRequesters: [ServiceAccount/a/b]}
  - {exposed: [{roles: [root*]}]}
  - {exposed: [{material: [pem*]}]}
  - {certificates: [{allow: {usages: [web*]}}]}
  - {certificates: [{allow: {maxDuration: 3000000h}}]}
  - {engines: [{name: a, secrets: [{role: leaf, match: {names: [a]}, renewBefore: 2562047h48m}]}]}
  - {presets: [{name: flux, overrides: [{match: {roles: [ca, "!root*"]}}]}]}

unmatchable:
  - {name: a, namespaces: [Cert-Manager], names: [corp-ca]}
  - {name: a, namespaces: [pki, team.a], names: [corp-ca]}
  - {name: a, namespaces: [""], names: [corp-ca]}
  - {name: a, namespaces: [pki], names: [cert-manager/corp-ca]}
  - {name: a, namespaces: [pki], names: ["corp-ca "]}
  - {name: a, namespaces: [pki], names: ["corp-?a"]}
  - {name: a, namespaces: [team-*, "!t*"], names: [corp-ca]}

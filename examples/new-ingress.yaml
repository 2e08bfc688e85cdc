# A change to examples/cluster.yaml. The certificate in web-tls is for shop.example.org, not for this host.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: checkout, namespace: shop}
spec:
  tls: [{hosts: [pay.example.org], secretName: web-tls}]
  rules: [{host: pay.example.org}]

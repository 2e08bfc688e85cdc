# A Prometheus rule file for the output of `pki-contract inventory --output prometheus`.
groups:
  - name: pki-contract
    rules:
      # cert-manager renews with a third of a certificate's life left. So with under a quarter left,
      # renewal is late, and a certificate that lives for a day does not raise the alert all day.
      - alert: CertificateExpiresSoon
        expr: |
          pki_contract_certificate_expiry_timestamp_seconds - time() < 30 * 86400
          and
          pki_contract_certificate_expiry_timestamp_seconds - time()
            < (pki_contract_certificate_expiry_timestamp_seconds - pki_contract_certificate_start_timestamp_seconds) / 4
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} holds a certificate near or past its end"
          description: "{{ $labels.subject }} in {{ $labels.field }} has {{ $value | humanizeDuration }} left."

# A Prometheus rule file for what these two commands print. It expects both to run every hour.
#
#   pki-contract inventory --cluster --distinct --output prometheus
#   pki-contract check --cluster --settings contract.yaml --output prometheus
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

      - alert: PkiContractDenials
        expr: pki_contract_findings{action="deny"} > 0
        labels:
          severity: critical
        annotations:
          summary: "The cluster has {{ $value }} findings of {{ $labels.rule }} that the contract denies"
          description: "Run pki-contract check to see them, each with its fix."

      # A rotation in progress causes warnings that pass. Those that outlast two more runs need someone.
      - alert: PkiContractWarnings
        expr: pki_contract_findings{action="warn"} > 0
        for: 2h
        labels:
          severity: warning
        annotations:
          summary: "The cluster has {{ $value }} warnings of {{ $labels.rule }}"
          description: "Run pki-contract check to see them, each with its fix."

      # A text file and a Pushgateway both go on serving the last run, which would look clean for ever.
      - alert: PkiContractCheckStopped
        expr: |
          time() - pki_contract_check_timestamp_seconds > 3 * 3600
          or
          absent(pki_contract_check_timestamp_seconds)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "pki-contract check has not reported for three hours, or its metrics are gone"
          description: "Until it runs again, the other alerts say nothing about today."

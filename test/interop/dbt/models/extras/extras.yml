# What the shop lacks: a seed, a snapshot, an ephemeral model, an alias, a group, and a source with an identifier.
version: 2

groups:
  - name: tax
    owner: { name: tax-team }

sources:
  - name: app
    schema: raw
    tables:
      - name: catalogue
        identifier: products
        columns:
          - name: price_cents
            config: { tags: [pricing] }

seeds:
  - name: vat_rates
    columns:
      - name: rate
        config: { tags: [vat] }

models:
  - name: customer_rates
    columns:
      - name: rate
        data_tests:
          - accepted_values:
              arguments: { values: [0.5] }
              config: { severity: warn }

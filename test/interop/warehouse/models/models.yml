version: 2
models:
  - name: int_policies
    columns:
      - { name: policy, config: { tags: [mark_policy] } }
  - name: int_badges
    config: { tags: [mark_badge] }
  - name: dim_patients
    columns:
      - name: email
        data_tests:
          - unique: { config: { store_failures: true, severity: warn } }
      - name: city
        data_tests:
          - not_null: { config: { store_failures_as: view, severity: warn } }
      - name: id
        data_tests: [not_null]

version: 2
sources:
  - name: raw
    tables:
      - name: patients
        columns:
          - { name: full_name, config: { tags: [mark_name] } }
          - { name: email, config: { tags: [mark_email] } }
          - { name: phone, config: { meta: { mark_phone: true } } }
      - name: visits
        config: { event_time: seen_at }
        columns:
          - { name: notes, config: { tags: [mark_notes] } }
      - name: insurers
      - name: doctors
        identifier: Staff
        quoting: { identifier: true }

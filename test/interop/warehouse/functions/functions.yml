functions:
  - name: phone_of
    arguments: [{ name: patient, data_type: integer }]
    returns: { data_type: text }

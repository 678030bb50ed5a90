clinic:
  target: prod
  outputs:
    prod:
      type: postgres
      host: localhost
      port: "{{ env_var('PGPORT') | as_number }}"
      user: "{{ env_var('PGUSER') }}"
      password: "{{ env_var('PGPASSWORD') }}"
      dbname: clinic
      schema: dw
      threads: 1

name: clinic
version: "1.0"
profile: clinic

vars:
  audit_schema: audit
  keep_days: 30

on-run-start:
  - "create schema if not exists {{ var('audit_schema') }}"
  - "create table if not exists audit.builds (invocation text, model text, built_at timestamptz)"
  - "create table if not exists audit.contacts (model text, contact text, visits int)"
on-run-end:
  - "{{ export_reminders() }}"
  - "{% for schema in schemas %}grant usage on schema {{ schema }} to public; {% endfor %}"
  - "{{ log_results(results) }}"

models:
  clinic:
    +post-hook:
      - "grant select on {{ this }} to {{ env_var('READER_ROLE', 'public') }}"
      - "insert into audit.builds values ('{{ invocation_id }}', '{{ this.name }}', '{{ run_started_at }}')"
    staging:
      +schema: staging
    marts:
      +materialized: table
      +schema: marts

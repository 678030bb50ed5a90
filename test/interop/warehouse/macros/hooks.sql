{% macro index_on(columns, unique=false) -%}
  create {{ 'unique' if unique }} index if not exists {{ this.name }}__{{ columns | join('_') }}
  on {{ this }} ({{ columns | join(', ') }})
{%- endmacro %}

{% macro remember(column, visits='0') %}
  {% if execute and target.name == 'prod' %}
    {% set log = api.Relation.create(schema=var('audit_schema'), identifier='contacts') %}
    insert into {{ log }} (model, contact, visits)
    select '{{ this.identifier }}', {{ adapter.quote(column) }}, {{ visits }} from {{ this }}
  {% endif %}
{% endmacro %}

{% macro export_reminders() %}
  {% set statement %}
    drop table if exists audit.reminders;
    create table audit.reminders as select id, 'Dear ' || full_name as greeting, city from {{ target.schema }}_marts.dim_patients
  {% endset %}
  {% if execute and flags.WHICH in ('run', 'build') %}{% do run_query(statement) %}{% endif %}
{% endmacro %}

{% macro log_results(results) %}
  {% for result in results if result.node.resource_type == 'model' %}
    insert into audit.builds (invocation, model) values ('{{ invocation_id }}', '{{ result.node.name }}');
  {% endfor %}
{% endmacro %}

{# Only the database knows which columns this copies. #}
{% macro archive_text_columns() %}
  {% if execute %}
    {% set columns = adapter.get_columns_in_relation(this) | selectattr('dtype', 'equalto', 'text') | map(attribute='name') | list %}
    drop table if exists audit.archive;
    create table audit.archive as select {{ columns | join(', ') }} from {{ this }}
  {% endif %}
{% endmacro %}

{% macro newer_than_this(column) %}
  {% if is_incremental() %} where {{ column }} > (select max({{ column }}) from {{ this }}) {% endif %}
{% endmacro %}

// Jinja, as far as it can be rendered with no warehouse.
import { expect, test } from '@jest/globals';
import { PLACEHOLDER } from '../../../../ingestors/formats/dbt/jinja/values.js';
import { findSettings } from '../../../../ingestors/formats/dbt/profile.js';
import { Project } from '../../../../ingestors/formats/dbt/project.js';
import { readTarget } from '../../../../ingestors/formats/dbt/read-target.js';
import { withoutFilters } from '../../../../ingestors/formats/dbt/sql-text.js';
import { Renderer } from '../../../../ingestors/formats/dbt/templates/renderer.js';
import { macrosOf, target } from './target.js';

const MACROS = macrosOf(
  '{% macro pair(a, b=a ~ "!") %}{{ a }}/{{ b }}{{ varargs | length }}{{ kwargs.get("c", "") }}{% endmacro %}',
  '{% macro twice(x) %}{{ return([x, x]) }} ignored{% endmacro %}',
  '{% macro wrap() %}({{ caller() }}){% endmacro %}',
  '{% macro default__now() %}now{% endmacro %}',
  '{% macro postgres__now() %}now(){% endmacro %}',
  '{% macro forever() %}{{ forever() }}{% endmacro %}',
);
const folder = target(
  ({ manifest, run_results }) => {
    manifest.macros = MACROS;
    run_results.args.vars = { given: 'flag', api_token: 'hunter2' };
  },
  { 'dbt_project.yml': 'name: shop\nvars: { given: file, days: 3, table: "{{ ref(\'fct_orders\') }}" }' },
);

/** Each way that it can go, with `?` for a hole. */
async function render(template: string): Promise<string[]> {
  const project = new Project(await readTarget(folder));
  const environment = { ROLE: 'reader', AWS_SECRET_ACCESS_KEY: 'hunter2', ODD: "a'; b" };
  const renderer = new Renderer(project, await findSettings(project, {}, environment));
  const ways = renderer.renderAll(template, project.byId.get('model.shop.dim_customers') as any, { isFirst: false });
  return ways.map(({ text, isUnlikely }) => text.replace(PLACEHOLDER, '?') + (isUnlikely ? ' (unlikely)' : ''));
}

test.each([
  ['a {{- 1 + 2 * 3 -}} b{# c #}{% raw %}{{ d }}{% endraw %}', 'a7b{{ d }}'],
  ["{{ {'a': {'b': 1}}.a['b'] }} {{ 'x' 'y' | upper ~ 7 // 2 }} {{ 'abcd'[1:-1] }} {{ 1 < 2 < 2 }}", '1 XY3 bc False'],
  ["{% for a, b in {'x': 1, 'y': 2, 'z': 3}.items() if b != 2 %}{{ a }}{{ ',' if not loop.last }}{% endfor %}", 'x,z'],
  [
    '{% set n = namespace(v=0) %}{% for i in range(9) %}{% if i == 3 %}{% break %}{% endif %}{% set n.v = n.v + i %}{% endfor %}{{ n.v }}',
    '3',
  ],
  ['{% set v = 1 %}{% for i in [2] %}{% set v = i %}{% endfor %}{{ v }}{% set t | trim %} x {% endset %}{{ t }}', '1x'],
  ["{{ [{'n': 'b'}, {'n': 'a'}, {}] | selectattr('n', 'defined') | map(attribute='n') | sort | join('-') }}", 'a-b'],
  ["{{ pair('a') }} {{ pair(1, 2, 3, c=4) }} {{ twice(5)[1] }} {% call wrap() %}x{% endcall %}", 'a/a!0 1/214 5 (x)'],
  ["{{ adapter.dispatch('now')() }} {{ shop.twice(1) | length }} {{ nothing is not defined }}", 'now() 2 True'],
  [
    '{{ this }} {{ this.include(database=false) }} {{ target.type }}',
    '"shop"."marts"."dim_customers" "marts"."dim_customers" postgres',
  ],
  [
    "{{ source('raw', 'orders').identifier }} {{ ref('shop', 'stg_orders').schema }} {{ config.get('materialized') }}",
    'orders staging table',
  ],
  [
    "{{ var('given') }} {{ var('days') + 1 }} {{ var('unset', 'd') }} {{ var('table') }}",
    'flag 4 d "shop"."marts"."fct_orders"',
  ],
  ["{{ adapter.get_columns_in_relation(source('raw', 'orders'))[0].quoted }}", '"id"'],
  ["{{ env_var('ROLE') }} {{ env_var('UNSET', 'd') | upper }} {{ env_var('UNSET') }}", 'reader D ?'],
  ["{{ env_var('AWS_SECRET_ACCESS_KEY') }} {{ var('api_token') }} {{ env_var('ODD') }}", '? ? ?'],
  [
    "x{{ run_query('select 1')[0] ~ 'y' }} {{ unknown_macro() }} {{ 'a' | unknown_filter }} {{ ''.constructor() }}",
    'x?y ? ? ?',
  ],
])('%s gives %s', async (template, text) => {
  expect(await render(template)).toEqual([text]);
});

test('a condition that cannot be told goes each way, and the same way wherever it is asked', async () => {
  const test = "{% if run_query('select 1')[0] %}";
  expect(await render(`${test}a{% else %}b{% endif %}${test}c{% endif %}`)).toEqual(['ac', 'b']);
  expect(await render(`${test}{{ exceptions.raise_compiler_error('no') }}{% endif %}a`)).toEqual(['a']);
  expect(await render("{{ 'a' if env_var('UNSET', 'no') == 'yes' else 'b' }}")).toEqual(['b', 'a (unlikely)']);
});

test.each(
  [
    '{% if 1 %}',
    '{{ 1 + }}',
    "{{ 'a }}",
    '{% import "a" as b %}',
    '{{ forever() }}',
    '{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}',
    "{% set n = namespace(v='a') %}{% for a in range(99) %}{% set n.v = n.v ~ n.v %}{% endfor %}",
    `{{ ${'('.repeat(50_000)} }}`,
  ].map((template) => [template.slice(0, 80), template]),
)('%s is one hole', async (_, template) => {
  expect(await render(template)).toEqual(['?']);
});

test('a template that is cut short anywhere gives a rendering', async () => {
  const template =
    "{%- for a in [1, {'b': 2}] if a is not none -%}{{ pair(a, b='c')[1:] | d('e') }}{% else %}{# f #}{% endfor %}";
  for (let end = 0; end < template.length; end += 3) expect(await render(template.slice(0, end))).toHaveLength(1);
});

test('a filter ends where its query goes on', () => {
  const sql =
    "select a from (select a from t where b = ')' and c in (select d from u) /* where */) s where e union select 1";
  expect(withoutFilters(sql)).toBe('select a from ( select a from t ) s union select 1');
});

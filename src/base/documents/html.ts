// Pages that stand alone: no script, and nothing to load. All text is escaped unless it is `Markup` already.
export class Markup {
  constructor(readonly source: string) {}
}

export type Part = Markup | string | number | false | undefined | readonly Part[];

/** What must be escaped. Control characters and those that reorder text are shown as \uXXXX. */
const SPECIAL = /[&<>"']|(?![\n\r\t])[\p{Cc}\p{Bidi_Control}]/gu;

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (typeof part === 'object') return part.map(sourceOf).join('');
  if (part === false || part === undefined) return '';
  return String(part).replace(SPECIAL, (character) => {
    const code = character.charCodeAt(0);
    return `&<>"'`.includes(character) ? `&#${code};` : `\\u${code.toString(16).padStart(4, '0')}`;
  });
}

export function html(pieces: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(pieces.map((piece, index) => piece + sourceOf(parts[index])).join(''));
}

export function joined(parts: readonly Part[], separator: Part = ' '): Part[] {
  return parts.filter(Boolean).flatMap((part, index) => (index > 0 ? [separator, part] : [part]));
}

export function table(headings: readonly string[], rows: readonly Part[][], empty: string = 'None.'): Markup {
  if (rows.length === 0) return html`<p class="quiet">${empty}</p>`;
  return html`<table><thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead><tbody>
${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`)}</tbody></table>`;
}

export function facts(pairs: readonly [string, Part][]): Markup {
  return html`<dl>${pairs.map(([term, value]) => value !== undefined && html`<dt>${term}</dt><dd>${value}</dd>`)}</dl>`;
}

export function figures(pairs: readonly [amount: number, caption: string][]): Markup {
  return html`<div class="figures">${pairs.map(([amount, caption]) => html`<div><b>${amount.toLocaleString('en')}</b>${caption}</div>`)}</div>`;
}

export function chip(text: string, kind: 'tag' | 'warning' | 'plain' = 'plain'): Markup {
  return html`<span class="chip ${kind}">${text}</span>`;
}

/** A name that may wrap after dots, slashes and the underscores of a long part, with `below` in small type under it. */
export function named(name: string, below?: Part): Markup {
  return html`${joined(name.split(/(?<=[./]|[^./]{24}_)/), html`<wbr>`)}${below && html`<small>${below}</small>`}`;
}

/** `2026-03-02 02:00:00 UTC`. */
export function instant(time: string | undefined): Part {
  return (
    time &&
    html`<time datetime="${time}"><span>${time.slice(0, 10)}</span> <span>${time.slice(11, 19)} UTC</span></time>`
  );
}

const STYLE = new Markup(`
@page { margin: 16mm 14mm; @bottom-right { content: counter(page) " / " counter(pages); font: 8pt sans-serif; color: #59636e } }
@page sideways { size: landscape }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { max-width: 62rem; margin: 0 auto; padding: 2.5rem 1.5rem; font: 14px/1.45 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; color: #1c2530; background: #fff; overflow-wrap: break-word }
header { border-bottom: 2px solid #155e75; padding-bottom: .8rem }
header p { margin: 0; color: #155e75; font-weight: 600; letter-spacing: .06em; text-transform: uppercase; font-size: .8em }
h1 { margin: .2rem 0 0; font-size: 1.65em; line-height: 1.25 }
h2 { margin: 1.8rem 0 .5rem; font-size: 1.15em; break-after: avoid }
h3 { margin: 1rem 0 .2rem; font-size: 1em; break-after: avoid }
h2 + p { margin-top: 0; break-after: avoid }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .15rem 1.2rem; margin: 1rem 0 }
dt, th, small, .quiet { color: #59636e }
dd { margin: 0 }
a { color: #155e75; font-size: .85em; font-weight: 600; text-decoration: none }
small { display: block; font-size: .85em; font-weight: normal }
time span { white-space: nowrap }
table { width: 100%; border-collapse: collapse; font-size: .92em }
th { text-align: left; font-weight: 600; border-bottom: 1px solid #8c96a0 }
th, td { padding: .35rem .7rem .35rem 0; vertical-align: top }
td { border-bottom: 1px solid #e2e6ea; max-width: 22rem }
tr, figure { break-inside: avoid }
code, pre { font: .88em/1.45 ui-monospace, Consolas, "DejaVu Sans Mono", monospace; overflow-wrap: anywhere }
pre { margin: .3rem 0; padding: .6rem .8rem; background: #f5f7f9; border-radius: 4px; white-space: pre-wrap }
figure { margin: 0; text-align: center }
figcaption { color: #59636e; font-size: .85em; margin-top: .5rem }
svg { max-width: 100%; height: auto }
.figures { display: flex; flex-wrap: wrap; gap: .6rem; margin: 1rem 0 }
.figures div { flex: 1; padding: .5rem .8rem; background: #f5f7f9; border-radius: 4px; color: #59636e }
.figures b { display: block; font-size: 1.5em; color: #1c2530 }
.chip { display: inline-block; padding: 0 .45em; border-radius: 3px; background: #e9edf1; font-size: .92em }
.chip.tag { background: #f1e6fb; color: #5b1f91 }
.chip.warning { background: #fdf0d9; color: #7c4400 }
@media print { body { padding: 0; max-width: none; font-size: 9pt } svg { max-height: 195mm } .landscape { page: sideways } .landscape svg { max-height: 145mm } }
`);

export const CONTENT_SECURITY_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

export function page(kind: string, title: string, body: Part): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="${CONTENT_SECURITY_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${kind}: ${title}</title>
<style>${STYLE}</style>
</head>
<body>
<header><p>Headwater · ${kind}</p><h1>${named(title)}</h1></header>
<main>
${body}
</main>
</body>
</html>
`.source;
}

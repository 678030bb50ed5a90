// Builds a webhook's next message from its cursor alone, so that a retry has the same id and the same changes.
import { randomUUID } from 'node:crypto';
import { getOrAdd, mapAll } from '../../base/collections.js';
import { count, listed, words } from '../../base/text.js';
import { formatTime, type Micros, now } from '../../base/time.js';
import type { Change } from '../../model/feed/entries.js';
import { dottedName } from '../../query/catalog/lookup.js';
import { assetOfChange, feedCursor, feedFilterOf } from '../../query/feed/audit.js';
import { readCommits } from '../../query/feed/read.js';
import { idOf } from '../../query/reader/ids.js';
import type { Reader } from '../../query/reader/reader.js';
import type { Webhook } from './store.js';

const CHANGES_PER_EVENT = 500;
const [SLACK_LINES, SLACK_NAMES, SLACK_LINE_LENGTH] = [10, 3, 300];

export interface Message {
  id: string;
  type: string;
  body: string;
  changes: number;
}

/** A webhook, with the origin of the journal that its events name as their source. */
export type Sender = Webhook & { origin: string };

function cloudEvent(
  { origin, name }: Sender,
  id: string,
  kind: string,
  at: Micros,
  data: object,
): Pick<Message, 'type' | 'body'> {
  const event = { specversion: '1.0', id, source: `/${origin}`, type: `headwater.${kind}`, subject: name };
  const body = JSON.stringify({ ...event, time: formatTime(at), datacontenttype: 'application/json', data });
  return { type: 'application/cloudevents+json', body };
}

/** Uses a plain text block, so that Slack reads no name as markup or a mention. `text` is for notifications. */
function slackMessage(lines: string[]): Pick<Message, 'type' | 'body'> {
  const cut = lines.map((line) =>
    line.length > SLACK_LINE_LENGTH ? `${line.slice(0, SLACK_LINE_LENGTH - 60)}…` : line,
  );
  const text = cut.join('\n').slice(0, 3000).toWellFormed();
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const blocks = [{ type: 'section', text: { type: 'plain_text', text, emoji: false } }];
  return { type: 'application/json', body: JSON.stringify({ text: escaped, mrkdwn: false, blocks }) };
}

async function dataOf(reader: Reader, change: Change): Promise<object> {
  const { kind, cause, labels, note } = change;
  const asset = await assetOfChange(reader, change);
  const isColumn = asset?.state.kind === 'column';
  return {
    cursor: feedCursor(change.sequence),
    kind,
    why: cause.why ?? null,
    asset: asset && {
      id: idOf(asset),
      kind: asset.state.kind.toUpperCase(),
      namespace: asset.container.namespace,
      dataset: isColumn ? asset.container.name : null,
      name: asset.state.name,
    },
    tag: kind.includes('TAG') ? labels[0] : null,
    owner: kind.includes('OWNER') ? labels[0] : null,
    summary: note?.summary ?? null,
    breaking: note?.drift?.breaking ?? null,
    finding: note?.finding ?? null,
    actor: cause.actor,
    reason: cause.reason ?? null,
    fact: cause.fact,
  };
}

/** Counts a commit's changes by kind and label, and keeps a few of each. */
class Summary {
  private readonly groups = new Map<string, { some: Change[]; total: number }>();

  add(change: Change): void {
    const { kind, labels } = change;
    const heading = [words(kind), kind === 'COMMAND' ? undefined : labels[0]];
    const group = getOrAdd(this.groups, heading.filter(Boolean).join(': '), () => ({ some: [] as Change[], total: 0 }));
    group.total += 1;
    if (group.some.length < SLACK_NAMES) group.some.push(change);
  }

  async lines(reader: Reader, { cause }: Change, total: number): Promise<string[]> {
    const describe = async (change: Change): Promise<string> => {
      const asset = change.kind === 'COMMAND' ? null : await assetOfChange(reader, change);
      return [asset && dottedName(asset), change.note?.summary].filter(Boolean).join(': ');
    };
    const lines = await mapAll([...this.groups].slice(0, SLACK_LINES), async ([heading, { some, total: all }]) => {
      const rest = all > some.length ? ` and ${(all - some.length).toLocaleString('en')} more` : '';
      return `• ${heading} — ${listed(await mapAll(some, describe))}${rest}`;
    });
    const others = this.groups.size - lines.length;
    const title = `Headwater: ${count(total, 'change')} by ${cause.actor}${cause.reason ? ` (${cause.reason})` : ''}`;
    return [title, ...lines, ...(others > 0 ? [`• and ${count(others, 'other kind')}`] : [])];
  }
}

/** The next message, if any change up to `upTo` matches, and the cursor to store once it is delivered. */
export async function nextMessage(
  reader: Reader,
  sender: Sender,
  upTo: number,
): Promise<{ message?: Message; reached: number }> {
  const { settings, cursor, round } = sender;
  const isSlack = settings.format === 'SLACK';
  const [kept, summary] = [[] as Change[], new Summary()];
  let total = 0;
  const filter = await feedFilterOf(reader, settings.filter);
  for await (const changes of readCommits(reader.cypher, reader.naming, filter, { after: cursor, upTo })) {
    for (const change of changes) {
      total += 1;
      if (isSlack) summary.add(change);
      else kept.push(change);
      if (!change.endsCommit && kept.length < CHANGES_PER_EVENT) continue;

      const { sequence, recordedAt, endsCommit = false } = change;
      const id = `msg_${round}_${sequence}`;
      const content = isSlack
        ? slackMessage(await summary.lines(reader, change, total))
        : cloudEvent(sender, id, 'changes', recordedAt, {
            changes: await mapAll(kept, (each) => dataOf(reader, each)),
            endsCommit,
          });
      return { message: { id, changes: total, ...content }, reached: sequence };
    }
  }
  return { reached: upTo };
}

export function testMessage(sender: Sender): Message {
  const id = `test_${randomUUID()}`;
  const content =
    sender.settings.format === 'SLACK'
      ? slackMessage([`Headwater: a test of the webhook ${sender.name}`])
      : cloudEvent(sender, id, 'test', now(), { changes: [], endsCommit: true });
  return { id, changes: 0, ...content };
}

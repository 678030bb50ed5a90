import { Command } from 'commander';
import { LIMITS } from '../base/limits.js';
import type { Result } from '../client/operations.js';
import {
  type ConnectionOptions,
  clientCommand,
  connect,
  jsonOption,
  numberOption,
  type OutputOptions,
} from './options.js';
import { report, style } from './terminal.js';
import { indent, more, paragraphs, time } from './text.js';

type SetAside = Result<typeof QUERY>['setAsideMessages']['nodes'][number];
type Options = ConnectionOptions & OutputOptions & { topic?: string; limit: number };

const SHOWN_CHARACTERS = 200;
const QUERY = `query SetAside($topic: String, $first: Int) {
  setAsideMessages(topic: $topic, first: $first) { totalCount nodes { topic partition offset setAsideAt reason bytes text } }
}`;

export function kafkaCommand(): Command {
  return new Command('kafka').description("look into the server's reading of Kafka").addCommand(
    clientCommand('set-aside', 'list the messages that could not be taken, newest first')
      .option('--topic <name>', 'only those of this topic')
      .addOption(numberOption('--limit', 'how many', LIMITS.pageSize).default(20))
      .addOption(jsonOption('print JSON, with all the text that was kept'))
      .action(listSetAside),
  );
}

function linesOf({ topic, partition, offset, setAsideAt, reason, text }: SetAside): string[] {
  const start = text && text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : text;
  return [
    `${style.bold(`${topic}, partition ${partition}, offset ${offset}`)}  ${time(setAsideAt)}`,
    ...indent(start ? [reason, style.dim(start)] : [reason]),
  ];
}

async function listSetAside(options: Options): Promise<void> {
  const { setAsideMessages } = await connect(options).graphql(QUERY, { topic: options.topic, first: options.limit });
  report(setAsideMessages, options, ({ totalCount, nodes }) =>
    totalCount === 0
      ? ['No message has been set aside.']
      : paragraphs(...nodes.map(linesOf), more(nodes.length, totalCount, '(raise --limit)')),
  );
}

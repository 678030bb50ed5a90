import { type ReactNode, useState } from 'react';
import type { Asset } from '../api/assets';
import { href } from '../shell/route';
import { classes } from '../ui/format';
import { Ban, User } from '../ui/icons';
import { inOrder, useHueOf } from './colours';
import { WhyDialog } from './why-dialog';

export function TagName({ name }: { name: string }): ReactNode {
  return <span className={`chip ${useHueOf()(name)}`}>{name}</span>;
}

interface TagsProps {
  asset: Asset;
  tags: readonly { name: string; inherited?: boolean }[];
  possible?: readonly { name: string }[];
  blocks?: readonly { tag: string }[];
  ruledOut?: readonly { tag: string }[];
  asOf?: string;
}

/** Each opens the story of how it came to the asset. */
export function Tags({ asset, tags, possible = [], blocks = [], ruledOut = [], asOf }: TagsProps): ReactNode {
  const hueOf = useHueOf();
  const [asked, setAsked] = useState<string>();
  const chip = (name: string, standing: string): ReactNode => (
    <button
      key={name}
      type="button"
      className={classes('chip', hueOf(name), standing)}
      aria-label={`${name}${standing && `, ${standing}`}. Why is it here?`}
      title={`${name}${standing && ` (${standing})`}. Click to see why it is here`}
      onClick={() => setAsked(name)}
    >
      {name}
      {standing === 'possible' && '?'}
    </button>
  );
  const stop = (text: string): ReactNode => (
    <span key={text} className="chip hue-none">
      <Ban /> {text}
    </span>
  );
  return (
    <span className="chips">
      {inOrder(tags).map(({ name, inherited }) => chip(name, inherited ? 'inherited' : ''))}
      {inOrder(possible).map(({ name }) => chip(name, 'possible'))}
      {blocks.map(({ tag }) => stop(`${tag} blocked`))}
      {ruledOut.map(({ tag }) => stop(`${tag} ruled out`))}
      {asked !== undefined && <WhyDialog asset={asset} tag={asked} asOf={asOf} onClose={() => setAsked(undefined)} />}
    </span>
  );
}

export function Owners({ owners }: { owners: readonly { name: string }[] }): ReactNode {
  return (
    <span className="chips">
      {owners.map(({ name }) => (
        <a key={name} className="owner" href={href('/assets', { owner: name })}>
          <User />
          {name}
        </a>
      ))}
    </span>
  );
}

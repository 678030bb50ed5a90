// A steward's answer to a doubt: the tag is there, or it is not.
import { type ReactNode, useId, useState } from 'react';
import { type Asset, fullName, refOf } from '../api/assets';
import { TagsAddDocument, TagsRuleOutDocument } from '../api/generated';
import { request } from '../api/request';
import { CommandForm, type Send } from './command-form';

interface SettleProps {
  tag: string;
  /** The places where it may be settled. The first is chosen at first. */
  assets: readonly [Asset, ...Asset[]];
  onDone: () => void;
}

export function SettleForm({ tag, assets, onDone }: SettleProps): ReactNode {
  const answers = assets.flatMap((asset) => [
    {
      asset,
      isThere: true,
      title: `${tag} is in ${asset.__typename === 'Dataset' ? 'every column of ' : ''}${fullName(asset)}`,
    },
    { asset, isThere: false, title: `${tag} is not in ${fullName(asset)}` },
  ]);
  const [chosen, setChosen] = useState(0);
  const id = useId();
  const { asset, isThere, title } = answers[chosen] as (typeof answers)[number];
  const send: Send = (options) =>
    request(isThere ? TagsAddDocument : TagsRuleOutDocument, { asset: refOf(asset), label: tag, ...options });
  return (
    <CommandForm send={send} signature={title} needsReason onDone={onDone}>
      <div className="stack tight" role="radiogroup" aria-label="What is true">
        {answers.map((answer, index) => (
          <label key={answer.title} className="row">
            <input type="radio" name={id} checked={index === chosen} onChange={() => setChosen(index)} />
            {answer.title}
          </label>
        ))}
      </div>
    </CommandForm>
  );
}

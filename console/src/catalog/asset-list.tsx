import type { ReactNode } from 'react';
import type { ListedFragment } from '../api/generated';
import { Owners, Tags } from '../labels/chips';
import { AssetLink } from '../ui/marks';

export function AssetList({ assets }: { assets: ListedFragment[] }): ReactNode {
  return (
    <ul className="rows">
      {assets.map((asset) => (
        <li key={asset.id} className="row wrap">
          <div className="grow">
            <AssetLink asset={asset} />
            <p className="quiet small indented">
              {asset.namespace}
              {asset.description && ` · ${asset.description}`}
            </p>
          </div>
          <Tags asset={asset} tags={asset.tags} possible={'possibleTags' in asset ? asset.possibleTags : []} />
          <Owners owners={asset.owners} />
        </li>
      ))}
    </ul>
  );
}

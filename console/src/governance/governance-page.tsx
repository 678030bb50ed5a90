import type { ReactNode } from 'react';
import { type ChangeKind, TagsDocument } from '../api/generated';
import { useRead } from '../api/queries';
import { inOrder } from '../labels/colours';
import { choiceOf, useRoute } from '../shell/route';
import { Choices, Page, Panel } from '../ui/page';
import { Select } from '../ui/select';
import { AuditTrail } from './audit-trail';
import { Coverage } from './coverage';
import { Doubts } from './doubts';
import { ProofButton } from './proof-button';
import { Whereabouts } from './whereabouts';

const TRAILS = {
  all: 'All',
  commands: 'Commands',
  tags: 'Tags',
  owners: 'Owners',
  lineage: 'Lineage and schemas',
  findings: 'Findings',
};
const KINDS: Record<keyof typeof TRAILS, ChangeKind[] | undefined> = {
  all: undefined,
  commands: ['COMMAND'],
  tags: ['TAG_ADDED', 'TAG_REMOVED', 'POSSIBLE_TAG_ADDED', 'POSSIBLE_TAG_REMOVED'],
  owners: ['OWNER_ADDED', 'OWNER_REMOVED'],
  lineage: ['LINEAGE_CHANGED', 'SCHEMA_CHANGED'],
  findings: ['FINDING_OPENED', 'FINDING_CHANGED', 'FINDING_CLOSED'],
};

export function GovernancePage(): ReactNode {
  const route = useRoute();
  const tag = route.get('tag') ?? 'pii';
  const known = inOrder(useRead(TagsDocument, {}).data?.tags ?? []).map(({ name }) => name);
  return (
    <Page
      title="Governance"
      lead="Where sensitive data is, how much is looked after, and who changed what."
      actions={
        <>
          <Select
            label="Follow the tag"
            parameter="tag"
            chosen={tag}
            values={known.includes(tag) ? known : [tag, ...known]}
          />
          <ProofButton of={{ tag }} name={tag} />
        </>
      }
    >
      <Whereabouts tag={tag} />
      <Doubts tag={tag} />
      <Coverage />
      <Panel title="Audit trail" actions={<Choices label="Kind of change" parameter="trail" choices={TRAILS} />}>
        <AuditTrail filter={{ kinds: KINDS[choiceOf(route, 'trail', TRAILS)] }} />
      </Panel>
    </Page>
  );
}

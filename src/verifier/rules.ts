// How each tag travels, by the newest enclosed command that defines it.
import type { EnclosedFacts } from './enclosed.js';
import type { EdgeEffect, TagRule, Version } from './format.js';
import { type Json, object, objects, tagOf } from './json.js';

export type Rule = Omit<TagRule, 'fact'>;

/** What decides whether a label crosses an edge or a doubt. */
export interface Crossing extends EdgeEffect {
  /** The edge has ended, and only its rows are left. */
  isOld?: boolean;
  presumed?: boolean;
}

function defaultRule(name: string): Rule {
  return { name, flow: 'DOWNSTREAM', crossesMasking: false, crossesIndirect: false };
}

function isAll(subtype: string, { transformations }: EdgeEffect): boolean {
  const direct = transformations.filter(({ type }) => type !== 'INDIRECT');
  return direct.length > 0 && direct.every((one) => one.subtype === subtype);
}

/** Whether a mask gives a value for each row, as a hash does and a count does not. */
export function isPseudonym(effect: EdgeEffect): boolean {
  return effect.carries.includes('MASKED') && !isAll('AGGREGATION', effect);
}

/** The tag rules that a command defines. In version 1, `#pii` was another tag than `pii`. */
function rulesIn({ command, tag, tags, policy }: Json, version: Version): Rule[] {
  const named = version === 1 ? String : tagOf;
  const written = new Map(Object.entries(object(object(policy).tags)).map(([name, entry]) => [tagOf(name), entry]));
  return objects(command === 'policyApply' ? tags : command === 'tagDefine' && [tag]).map(
    ({ name, maskedAs, maskedFrom, retained, description: _, ...rest }) =>
      ({
        ...rest,
        name: named(name),
        maskedAs: maskedAs && named(maskedAs),
        maskedFrom: Array.isArray(maskedFrom) ? [...new Set(maskedFrom.map(named))].sort() : undefined,
        // A command from before version 2 has `retained: false` only in the policy's own text.
        retained: version === 1 ? retained : object(written.get(tagOf(name))).retained,
      }) as Rule,
  );
}

export class Rules {
  private readonly defined = new Map<string, Rule>();

  constructor(
    facts: EnclosedFacts,
    end: number,
    private readonly version: Version,
  ) {
    for (const { payload } of facts.commands('tagDefine', 'policyApply').filter(({ at }) => at <= end)) {
      // A policy that leaves a tag out gives it the default rule again.
      for (const { name, byPolicy } of payload.command === 'policyApply' ? this.defined.values() : []) {
        if (byPolicy) this.defined.delete(name);
      }
      for (const rule of rulesIn(payload, version)) this.defined.set(rule.name, rule);
    }
  }

  of(tag: string): Rule {
    return this.defined.get(tag) ?? defaultRule(tag);
  }

  crosses(tag: string, crossing: Crossing): boolean {
    if (crossing.presumed) return this.travels(tag, crossing) && crossing.carries.includes('VALUES');
    const { copiesOnly, crossesMasking, crossesIndirect, maskedFrom } = this.of(tag);
    const crossed = {
      VALUES: !copiesOnly || isAll('IDENTITY', crossing),
      MASKED: crossesMasking || (maskedFrom && isPseudonym(crossing)),
      INDIRECT: crossesIndirect,
    };
    return this.travels(tag, crossing) && crossing.carries.some((carried) => crossed[carried]);
  }

  /** The tag that a tag becomes past a mask, if its rule has `maskedAs`. */
  formPast(tag: string, crossing: Crossing): string | undefined {
    const form = this.of(tag).maskedAs;
    const isMasked = !crossing.presumed && isPseudonym(crossing);
    return form !== undefined && isMasked && this.travels(form, crossing) ? form : undefined;
  }

  /** Since version 2, a tag stays with old rows unless its rule says otherwise. */
  travels(tag: string, { isOld, presumed }: Pick<Crossing, 'isOld' | 'presumed'> = {}): boolean {
    const { flow, copiesOnly, retained = this.version > 1 && !presumed } = this.of(tag);
    return flow !== 'NONE' && (!isOld || (retained && !copiesOnly));
  }
}

import type { Grant, Reviewed } from '#contracts';
import { describePermissions, listed } from './phrases.js';
import type { Columns } from './report.js';
import { fields } from './terminal.js';

export const describeGrant = (grant: Reviewed<Grant>): string[] =>
  fields({
    Grant: grant.id,
    Task: grant.task,
    Parent: grant.parent,
    Purpose: grant.purpose,
    Principal: grant.principal,
    Creator: grant.creator?.id,
    Agent: `${grant.actor}, through ${grant.integration}`,
    May: describePermissions(grant.permissions),
    'Max effect': grant.maxEffect,
    'Max depth': String(grant.maxDepth),
    Audiences: grant.audiences && listed(grant.audiences),
    Limits: grant.limits && JSON.stringify(grant.limits),
    Conditions: grant.conditions && JSON.stringify(grant.conditions),
    Schedule: grant.schedule && JSON.stringify(grant.schedule),
    Narrowed: grant.ceiling && 'for good',
    Starts: grant.startsAt,
    Expires: grant.expiresAt,
    'Matches nothing yet': grant.unmatched,
  });

export const GRANT_COLUMNS: Columns<Grant> = {
  PRINCIPAL: 'principal',
  AGENT: 'actor',
  EXPIRES: 'expiresAt',
  PURPOSE: 'purpose',
};

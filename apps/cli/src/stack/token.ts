import { z } from 'zod';
import { developmentToken, readConnection, type DevelopmentIdentity } from '#client';
import { Id, Slug, validate } from '#contracts';

const Flags = z.object({
  '--tenant': Slug,
  '--user': Id,
  '--session': Id.optional(),
  '--client': Id.optional(),
});

export function token(directory: string, identity: DevelopmentIdentity): Promise<string> {
  const { tenant, user, session, client } = identity;
  validate(Flags, { '--tenant': tenant, '--user': user, '--session': session, '--client': client });
  return developmentToken(readConnection(directory), identity);
}

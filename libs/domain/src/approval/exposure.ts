import { visible, type Exposure, type Tool } from '#contracts';

export const UNEXPOSED: Exposure = { untrusted: false, nonpublic: false, sources: [] };

/** Decisions depend only on the flags. Sources are shown to people, and only this many are kept. */
const MOST_SOURCES = 100;

export const combine = (exposures: Exposure[]): Exposure => ({
  untrusted: exposures.some(({ untrusted }) => untrusted),
  nonpublic: exposures.some(({ nonpublic }) => nonpublic),
  sources: [...new Set(exposures.flatMap(({ sources }) => sources))].slice(0, MOST_SOURCES),
});

/** The exposure as a person is shown it. An agent can name a source, and could hide characters in the name. */
export const shownExposure = (exposure: Exposure): Exposure => ({
  ...exposure,
  sources: exposure.sources.map(visible),
});

export function exposureByResult({ name, result }: Tool): Exposure {
  const [untrusted, nonpublic] = [result.trust === 'untrusted', result.classification === 'nonpublic'];
  return { untrusted, nonpublic, sources: untrusted || nonpublic ? [`tool:${name}`] : [] };
}

export const exposureByDeclaration = (sources: string[]): Exposure => ({
  untrusted: sources.length > 0,
  nonpublic: false,
  sources,
});

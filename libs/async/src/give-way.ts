/** How long one job may hold the event loop, in milliseconds. */
const SLICE = 5;

const waiting: (() => void)[] = [];

function resumeOne(): void {
  waiting.shift()?.();
  if (waiting.length > 0) setImmediate(resumeOne);
}

/** One job goes on in each turn of the event loop, so fifty of them delay other work no more than one does. */
export const giveWay = (): Promise<void> =>
  new Promise((resolve) => {
    if (waiting.push(resolve) === 1) setImmediate(resumeOne);
  });

/** For one long job to await between its parts. It waits only when the job has had its slice, so a short job never does. */
export function giveWayAtTimes(now = () => performance.now()): () => Promise<void> {
  let since = now();
  return async () => {
    if (now() - since < SLICE) return;
    await giveWay();
    since = now();
  };
}

/** Runs a job that yields between its parts. */
export async function finishInTurns<Result>(job: Iterator<undefined, Result>): Promise<Result> {
  const pause = giveWayAtTimes();
  for (let part = job.next(); ; part = job.next()) {
    if (part.done) return part.value;
    await pause();
  }
}

/** Where a record stands in the order of policy's decisions: by the authority that they saw, and then by time. */
export interface Place {
  position: number;
  decidedAt: Date;
  id: string;
}

export const BEFORE_ALL: Place = {
  position: -2,
  decidedAt: new Date(0),
  id: '00000000-0000-0000-0000-000000000000',
};

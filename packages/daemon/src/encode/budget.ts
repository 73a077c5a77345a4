/** What one update may spend on a link. There are few of these, so that viewers on similar links share encodings. */
export interface Budget {
  /** The slowest link that it is for, in bytes a millisecond. */
  rate: number;
  /** The JPEG quality of lossy parts. */
  quality: number;
  /** The most that one sharpening step sends, so that it never keeps a newer picture waiting for long. */
  sharpenBytes: number;
}

const BUDGETS: Budget[] = [
  { rate: 1500, quality: 80, sharpenBytes: 240_000 },
  { rate: 350, quality: 60, sharpenBytes: 40_000 },
  { rate: 100, quality: 40, sharpenBytes: 12_000 },
  { rate: 0, quality: 25, sharpenBytes: 5000 },
];

export function budgetFor(rate: number): Budget {
  return BUDGETS.find((budget) => rate >= budget.rate) ?? BUDGETS[BUDGETS.length - 1];
}

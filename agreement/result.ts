/** A row of the agreement table. */
export interface ComparisonResult {
  readonly subject: string;
  readonly tool: string;
  readonly measured: string;
  readonly required: string;
  readonly passed: boolean;
}

export const formatPercent = (fraction: number, digits = 2) => `${(100 * fraction).toFixed(digits)}%`;
export const formatSignedPercent = (fraction: number, digits = 2) =>
  (fraction < 0 ? '' : '+') + formatPercent(fraction, digits);
export const formatInteger = (count: number) => count.toLocaleString('en');
export const computeMaxAbs = (values: readonly number[]) =>
  values.reduce((max, value) => Math.max(max, Math.abs(value)), 0);

/** Passes if `actual` and `expected` are equal and not empty. */
export function compareValues(
  subject: string,
  tool: string,
  noun: string,
  actual: ArrayLike<number>,
  expected: ArrayLike<number>,
): ComparisonResult {
  const equalCount = Array.from(actual).filter((value, index) => value === expected[index]).length;
  const passed = equalCount > 0 && equalCount === actual.length && equalCount === expected.length;
  return {
    subject,
    tool,
    measured: `${formatInteger(equalCount)} of ${formatInteger(expected.length)} ${noun} equal`,
    required: 'all',
    passed,
  };
}

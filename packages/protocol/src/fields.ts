import * as v from 'valibot';

// JSON can spell infinity (1e999), which `v.number()` alone would let through.
export const number = v.pipe(v.number(), v.minValue(-Number.MAX_SAFE_INTEGER), v.maxValue(Number.MAX_SAFE_INTEGER));
export const count = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(Number.MAX_SAFE_INTEGER));
export const string = v.string();
export const boolean = v.boolean();
export const optionalNumber = v.optional(number);
export const optionalCount = v.optional(count);
export const optionalString = v.optional(string);
export const optionalBoolean = v.optional(boolean);
export const rect = v.object({ x: number, y: number, width: number, height: number });

/** A box, from its top left corner. */
export type Rect = v.InferOutput<typeof rect>;

import { z } from 'zod';

/** Models of format version 1 were trained on version 1 of these features, and score the same only with it. */
export const versionSetting = z.int().min(1).max(2).default(2).meta({
  title: 'Version',
  description: 'Version 2 separates the object from its surroundings better. Models saved by release 0.1.0 use 1.',
});

import * as fc from 'fast-check';
import { startMath } from './start-math.ts';

fc.configureGlobal({ seed: 1, numRuns: 50 });
await startMath();

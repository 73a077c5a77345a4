import { describe } from 'vitest';
import { describeConformance } from '../conformance/all.suite.ts';

// On a busy machine, agent-browser now and then sends no frame for a paint. Our own daemon gets no second try.
describe('the reference server', { retry: 2 }, () => describeConformance('agent-browser@0.41.2'));

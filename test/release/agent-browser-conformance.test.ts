import { describeConformance } from '../conformance/all.suite.ts';

describeConformance('agent-browser@0.41.2');

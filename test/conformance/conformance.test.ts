import { describeConformance } from './all.suite.ts';

describeConformance('browser-stream');

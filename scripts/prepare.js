// npm runs "prepare" when another project installs this one from git, which needs a build, but also after every
// install in a checkout, where a build would be slow and, with --omit=dev, impossible.
import { spawnSync } from 'node:child_process';
import { relative } from 'node:path';

const inOwnCheckout = relative(process.env.npm_config_local_prefix ?? '', process.cwd()) === '';
if (!inOwnCheckout) process.exitCode = spawnSync('npm run build', { stdio: 'inherit', shell: true }).status ?? 1;

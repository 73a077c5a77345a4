import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

// Each window would load the address bar's popups, which nobody can see, for a second of CPU and a process of 150 MB.
// They are turned off as chrome://flags does it, since a --disable-features of ours would replace Playwright's.
const FLAGS_OFF = ['webui-omnibox-popup@2', 'webui-omnibox-aim-popup@2'];

/** Prepares a profile under `scratch`, and resolves with its folder. */
export async function temporaryProfile(scratch: string): Promise<string> {
  const profile = join(scratch, 'profile');
  await mkdir(join(profile, 'Default'), { recursive: true });
  // An agent that disconnects resets the download folder to the profile's, which would be the user's own Downloads.
  const preferences = { download: { default_directory: join(scratch, 'downloads') } };
  await writeFile(join(profile, 'Default', 'Preferences'), JSON.stringify(preferences));
  await writeFile(join(profile, 'Local State'), JSON.stringify({ browser: { enabled_labs_experiments: FLAGS_OFF } }));
  return profile;
}

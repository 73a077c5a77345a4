/** Control characters are replaced, since titles, URLs and errors can come from the page. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

// `JSON.stringify` escapes only the first 32 control characters, and terminals obey later ones too.
export function escapeControls(json: string): string {
  return json.replace(/\p{Cc}/gu, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

const toJson = (value: unknown): string => escapeControls(JSON.stringify(value));

/** Prints results as lines for a person, or in agent-browser's JSON envelope. */
export class Output {
  constructor(private readonly json: boolean) {}

  result(data: object, ...lines: string[]): void {
    console.log(this.json ? toJson({ success: true, data, error: null }) : lines.map(printable).join('\n'));
  }

  failure(error: string, data: object | null = null, exitCode = 1): void {
    if (this.json) console.log(toJson({ success: false, data, error }));
    else console.error(`browser-stream: ${printable(error)}`);
    process.exitCode = exitCode;
  }
}

import { nothing, type ChildPart } from 'lit';
import { directive, Directive } from 'lit/directive.js';
import type { Host } from '../controllers/host.js';
import type { LanguageController, Report } from '../controllers/language.js';
import type { LabelKey } from '../messages/messages.js';

/** Finds the element that a template is drawn in, so that views need not pass it down for each word. */
const worded = directive(
  class extends Directive {
    override update({ options }: ChildPart, [word]: Parameters<this['render']>): unknown {
      return this.render(word, (options!.host as Host).language);
    }

    render(word: (language: LanguageController) => unknown, language?: LanguageController): unknown {
      return word(language!);
    }
  },
);

/** A label as text, for a template's content or attribute. */
export function say(key: LabelKey): unknown {
  return worded((language) => language.label(key));
}

export function sayReport(report: Report): unknown {
  return worded((language) => language.report(report));
}

/** For a `title`: a report as it came, if other words are shown. It often names a cause that they leave out. */
export function originalOf(report: Report): unknown {
  return worded((language) => (language.report(report) === report.message ? nothing : report.message));
}

export function reportOf({ code, message }: Error & { code?: string }): Report {
  return { key: `error-${code}`, message };
}

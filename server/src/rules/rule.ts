import type { Variable } from '../deploy';
import type { SecretIndex } from '../analysis/references';
import type { Document, Span, TextEdit } from '../document';
import type { Plaintext } from '../keys';
import type { FileChange, Repository } from '../repository';
import type { Schemas } from '../kubernetes/schemas';
import type { Envelope, ProtectedValue, Revealed } from '../schemes/scheme';
import type { OpenFile } from '../schemes/sops';

export type Severity = 'error' | 'warning' | 'information';

export interface Rule {
  /** Also the file's name, the doc anchor, the SARIF id and the word that suppresses it. */
  readonly id: string;
  readonly severity: Severity;
  readonly needsKey?: boolean;
  /** Other rules see only files that parse. */
  readonly readsBrokenFiles?: boolean;
  /**
   * For a rule about what a commit would give away, which is quiet on what git leaves out. Beyond the files that all
   * rules see, it runs on any text for which this quick look is true.
   */
  readonly mayLeak?: (file: Glance) => boolean;
  /** Spares it the files that lack what it judges. Rules share these, and each is asked once for a file. */
  readonly only?: Subject;
  /** The files in which a change to `path` can bring about a finding, where no build and no use of a Secret ties them. */
  readonly reach?: (repository: Repository, path: string) => readonly string[];
  readonly summary: string;
  /** Markdown: why it matters, and what to do. */
  readonly doc: string;
  check(context: RuleContext): Iterable<Report | NotChecked>;
}

export type Subject = (context: RuleContext) => boolean;

export interface Glance {
  readonly path: string;
  readonly text: string;
  readonly repository: Repository;
  /** It has no SOPS ciphertext now, and had some in git's HEAD. */
  readonly wasEncrypted: boolean;
}

/** Rules are synchronous and hold no keys: what needs a key or git is fetched beforehand. */
export interface RuleContext {
  readonly document: Document;
  readonly repository: Repository;
  readonly envelopes: readonly Envelope[];
  /** What ready keys made of each encrypted value. */
  readonly revealed: ReadonlyMap<ProtectedValue, Revealed>;
  /** The SOPS files in this document that a ready key opens. */
  readonly opened: readonly OpenFile[];
  /** What ready keys made of the variables that Flux puts into this document from a Secret. */
  readonly variables: ReadonlyMap<Variable, Plaintext>;
  /** The file in git's HEAD. Fetched only for a Secret, a SealedSecret, a Paas, Helm values and what was a SOPS file. */
  readonly committed: Document | undefined;
  /** When a change is checked: what made and used each Secret before it. */
  readonly earlier?: () => SecretIndex;
  /** None for a file that does not parse. */
  readonly schemas: Schemas | undefined;
  /** Where the text came from: the working tree, git's index, or a finished build on standard input. */
  readonly source: 'files' | 'staged' | 'built';
  readonly now: Date;
  readonly rules: readonly Pick<Rule, 'id' | 'summary'>[];
}

export interface Report {
  readonly span: Span;
  /** Says what to do, and never quotes a value. */
  readonly message: string;
  /** The span may be a key or a name that is itself the secret, so no report shows its line. */
  readonly concealed?: boolean;
  /** Tells it from another fault that the rule may find in the same place, for `check --since`. */
  readonly about?: readonly unknown[];
  /** Where this case differs from the rule's own. */
  readonly severity?: Severity;
  readonly fixes?: readonly Fix[];
  readonly related?: readonly Related[];
}

export interface NotChecked {
  /** Why something about this file cannot be known. */
  readonly notChecked: string;
  /** The user can remove the cause, so the summary counts the file. What a repository cannot show is normal. */
  readonly avoidable?: boolean;
}

export interface Related {
  readonly path: string;
  readonly span: Span;
  readonly message: string;
}

export type Fix =
  /** `automatic` fixes need no choice, and `check --fix` applies them. */
  | { readonly title: string; readonly changes: readonly FileChange[]; readonly automatic?: boolean }
  /** The name of an action, run on the finding's span when it needs a key or an answer. */
  | { readonly title: string; readonly action: string; readonly argument?: string };

export interface Finding extends Report {
  readonly rule: string;
  readonly severity: Severity;
}

export function editFix(
  title: string,
  { path, text, encoding }: Document,
  edits: readonly TextEdit[],
  automatic = false,
): Fix {
  return { title, changes: [{ path, base: text, edits, encoding }], automatic };
}

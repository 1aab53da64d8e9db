// What Keyloupe adds to LSP. This is the only server file that the client imports; docs/other-editors.md describes it.

export interface Settings {
  readonly keyFiles: readonly string[];
  readonly sopsPath: string;
  readonly kubectlPath: string;
  /** kubectl's context for each cluster, by the cluster's folder. */
  readonly clusterContexts: Readonly<Record<string, string>>;
  /** Empty for none. */
  readonly paasUrl: string;
  readonly hover: { readonly values: 'show' | 'mask' | 'off' };
  readonly validate: { readonly run: 'onType' | 'onSave' | 'off' };
  /** 0 is never. */
  readonly lockAfterMinutes: number;
}

export const DEFAULT_SETTINGS: Settings = {
  keyFiles: [],
  sopsPath: 'sops',
  kubectlPath: 'kubectl',
  clusterContexts: {},
  paasUrl: '',
  hover: { values: 'show' },
  validate: { run: 'onType' },
  lockAfterMinutes: 15,
};

export interface InitializationOptions {
  /** False puts the server in Restricted Mode. */
  readonly trusted?: boolean;
  /** The client answers the requests below, and has the `keyloupe.*` commands. */
  readonly keyloupeClient?: boolean;
  /** Starts with the keys locked, so that a restart does not end a lock. */
  readonly locked?: boolean;
}

/** `workspace/executeCommand` takes this before an action's name, and one `CommandTarget`. */
export const SERVER_COMMAND_PREFIX = 'keyloupe.server.';

export interface Position {
  readonly line: number;
  readonly character: number;
}

export interface CommandTarget {
  readonly uri?: string;
  readonly ranges?: readonly { readonly start: Position; readonly end: Position }[];
  /** Its meaning is the action's own. It never holds a secret. */
  readonly argument?: string;
}

/** Server to client. Each answers null when the user dismisses it. */
export const ASK_SECRET = 'keyloupe/askSecret';
export const ASK_TEXT = 'keyloupe/askText';
export const ASK_CHOICE = 'keyloupe/askChoice';
export interface AskParams {
  /** As in a commit message, a first line may be followed by details. */
  readonly message: string;
  readonly suggestion?: string;
  readonly choices?: readonly string[];
  /** How to show each choice that is too long for one row. */
  readonly rows?: Readonly<Record<string, { readonly label: string; readonly detail: string }>>;
  /** Present when `CHECK_ANSWER` can judge the text while it is typed. The server asks again after a bad one anyway. */
  readonly question?: number;
}

/** Client to server, while `ASK_TEXT` waits: answers with what is wrong, or null. */
export const CHECK_ANSWER = 'keyloupe/checkAnswer';
export interface CheckAnswerParams {
  readonly question: number;
  readonly answer: string;
}

/** Server to client: the texts of the keys in the editor's secret storage. */
export const STORED_KEYS = 'keyloupe/storedKeys';
/** Client to server, as a notification, after those have changed. */
export const STORED_KEYS_CHANGED = 'keyloupe/storedKeysChanged';
/** Client to server: takes `{ text }`, and answers with a line for each key in it, or an error. */
export const DESCRIBE_KEY = 'keyloupe/describeKey';

/** Client to server: the text of a read-only view. */
export const READ_PLAINTEXT = 'keyloupe/readPlaintext';
export interface ReadPlaintextParams extends CommandTarget {
  /** `decrypted` by default; also `value`, `template` and `keys`. */
  readonly view?: string;
  /** True when the user has just asked, so that the server may prompt and may end a lock. */
  readonly interactive?: boolean;
}
export interface ViewText {
  readonly text: string;
  /** An editor's language id. */
  readonly language: string;
}

/** Client to server: takes a `CommandTarget`, and answers with what Show Changes can compare in that file. */
export const LIST_REVISIONS = 'keyloupe/listRevisions';
export interface Revision {
  /** The `argument` of the view `revision`. */
  readonly revision: string;
  readonly label: string;
  readonly description?: string;
}
export interface Revisions {
  /** The two sides, while the file holds a merge conflict. */
  readonly conflict?: readonly [Revision, Revision];
  readonly earlier: readonly Revision[];
}

/** Client to server: which cluster and kubectl context a command is about. It may prompt, and contacts no cluster. */
export const CHOOSE_CLUSTER = 'keyloupe/chooseCluster';
export interface ChosenCluster {
  /** The whole repository, where the given file makes no Secret. */
  readonly uri: string;
  readonly cluster?: string;
  /** The key under which the client is to remember `context` in the setting `clusterContexts`. */
  readonly folder: string;
  readonly context: string;
}

/** Client to server, only on the user's command: reads the cluster through kubectl. */
export const READ_CLUSTER = 'keyloupe/readCluster';
export interface ReadClusterParams extends CommandTarget, Pick<ChosenCluster, 'cluster' | 'context'> {
  /** A comparison, the same with the values that differ, or the one value at `ranges`. */
  readonly what: 'comparison' | 'values' | 'value';
}
export interface ClusterReading {
  readonly title: string;
  readonly text: string;
  readonly remarks: readonly string[];
  /** `values` would show more. */
  readonly withholdsValues?: boolean;
}

/** Server to client, as a notification: text with no secret in it, to be opened as a new file. */
export const SHOW_REPORT = 'keyloupe/showReport';
export interface Report {
  readonly text: string;
}

/** The `data` of an error response for an expected failure. */
export interface FailureData {
  readonly code: string;
  /** The commands that take the next step, by their names without `keyloupe.`. */
  readonly commands?: readonly string[];
}

/** Server to client, as a notification. */
export const KEY_STATUS = 'keyloupe/keyStatus';
export interface KeyStatus {
  readonly state: 'ready' | 'none' | 'locked' | 'restricted';
  /** The keys that are ready. */
  readonly keys: number;
  /** Keys that await a passphrase. */
  readonly locked?: number;
  /** Key commands and age plugin identities. */
  readonly external?: number;
  /** Data keys in memory that only sops, or a key that is still locked, would open again. */
  readonly unlocked?: number;
  /** True just after the keys were dropped from memory: views of plaintext must be emptied. */
  readonly forgotten?: boolean;
}

/** What `workspace/executeCommand` answers. A failure changed nothing. */
export type CommandResult = { readonly ok: true } | (FailureData & { readonly ok: false; readonly message: string });

/** A place in a file, counted from 1. `file` is a URI in LSP, and a path in the CLI's reports. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** Client to server: every secret of the workspace, once for each cluster and namespace that it reaches. */
export const LIST_SECRETS = 'keyloupe/listSecrets';
export interface SecretEntry {
  readonly name: string;
  /** Absent when no cluster applies it. */
  readonly cluster?: string;
  readonly namespace?: string;
  readonly scheme: string;
  /** From the repository's root. */
  readonly path: string;
  readonly source: Place;
  readonly lastLine: number;
  /** Whether your keys open it. `unknown` needs a key that is locked or lies elsewhere, as in a KMS. */
  readonly state: 'open' | 'closed' | 'unknown' | 'clear';
  readonly usedBy: readonly SecretUser[];
}
/** An object that asks for a Secret. `source` is its first use. */
export interface SecretUser {
  readonly kind: string;
  readonly name: string;
  /** Empty when it only takes the Secret whole. */
  readonly keys: readonly string[];
  readonly source: Place;
}

/** Client to server: takes a `CommandTarget`, and answers with the picture of the secret there, or null. */
export const ACCESS_PICTURE = 'keyloupe/accessPicture';
/** One secret's way from keys to readers. All of its text is plain text, and none is secret. */
export interface Picture {
  /** As the `argument` of a later request, it finds the same secret wherever that has moved in its file. */
  readonly id?: string;
  readonly title: string;
  readonly summary: string;
  readonly keyGroups: readonly (readonly PictureNode[])[];
  readonly file: PictureNode;
  readonly routes: readonly PictureRoute[];
  /** What the repository cannot show. */
  readonly limits: readonly PictureNode[];
}
export interface PictureRoute {
  readonly steps: readonly PictureNode[];
  readonly users: readonly PictureNode[];
  readonly readers: readonly PictureReader[];
}
export interface PictureReader {
  readonly how: string;
  readonly certainty: 'direct' | 'indirect' | 'unknown';
  readonly subjects: readonly PictureNode[];
  /** The binding, its role, and the roles aggregated into that. */
  readonly chain: readonly PictureNode[];
  readonly note?: string;
}
export interface PictureNode {
  readonly kind: string;
  readonly name: string;
  readonly detail?: string;
  readonly source?: Place;
  /** A key that you hold. */
  readonly yours?: boolean;
}

/** What is edited: the whole file, with a Secret's `data` decoded or not, or else one value. */
export interface EditPart {
  readonly decoded?: boolean;
  readonly value?: { readonly root: number; readonly path: readonly (string | number)[] };
}
export type EditLanguage = 'yaml' | 'json' | 'dotenv' | 'ini' | 'xml' | 'shell' | 'sql' | 'text';

/** Client to server: the plaintext to edit. The server keeps no state, so the client hands `base` back each time. */
export const OPEN_PLAINTEXT = 'keyloupe/openPlaintext';
export interface OpenPlaintextParams extends CommandTarget {
  readonly part?: EditPart;
  /** The value at `ranges`, in the place of `part`. */
  readonly atCursor?: boolean;
  /** The version that `part` is of. Alone, it is followed into the current one; with `draft`, it is resumed. */
  readonly base?: string;
  readonly draft?: string;
  /** True when the editor has unsaved changes of the encrypted file, which then count instead of the disk. */
  readonly unsaved?: boolean;
  readonly interactive?: boolean;
}
export interface PlaintextVersion {
  /** The encrypted file's text. */
  readonly base: string;
  readonly part: EditPart;
  /** What `base` holds. */
  readonly text: string;
  /** What to show instead, not yet saved: a resumed draft, or both sides of a conflict. */
  readonly edited?: string;
}
export interface OpenedPlaintext extends PlaintextVersion {
  readonly language: EditLanguage;
  readonly name: string;
}

/** Client to server. The first encrypts edited text into the file; the second only judges it. */
export const WRITE_PLAINTEXT = 'keyloupe/writePlaintext';
export const CHECK_PLAINTEXT = 'keyloupe/checkPlaintext';
export interface EditedPlaintext {
  readonly uri: string;
  readonly base: string;
  readonly part: EditPart;
  readonly text: string;
  readonly unsaved?: boolean;
  /** For an auto-save: a write that has a question fails with the code `unattended`. */
  readonly unattended?: boolean;
}
export interface WrittenPlaintext extends PlaintextVersion {
  readonly changed: boolean;
}
export interface CheckedPlaintext {
  /** The text, encrypted, for the client to keep against a crash. */
  readonly draft: string;
  readonly problems: readonly {
    readonly range: { readonly start: Position; readonly end: Position };
    readonly message: string;
    readonly severity: 'error' | 'warning' | 'information';
    readonly rule?: string;
  }[];
}

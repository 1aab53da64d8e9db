import type { Rule } from '../rule';
import { rule as sopsCommentLeak } from './sops-comment-leak';
import { rule as sopsConfigInvalid } from './sops-config-invalid';
import { rule as sopsConfigSuspect } from './sops-config-suspect';
import { rule as sopsIdentityEncrypted } from './sops-identity-encrypted';
import { rule as sopsMacMismatch } from './sops-mac-mismatch';
import { rule as sopsMalformed } from './sops-malformed';
import { rule as sopsNothingEncrypted } from './sops-nothing-encrypted';
import { rule as sopsPlaintextValue } from './sops-plaintext-value';
import { rule as sopsRecipientDrift } from './sops-recipient-drift';
import { rule as sopsSelectorDrift } from './sops-selector-drift';
import { rule as sopsStrayCiphertext } from './sops-stray-ciphertext';
import { rule as sopsValueUndecryptable } from './sops-value-undecryptable';

export const SOPS_RULES: readonly Rule[] = [
  sopsPlaintextValue,
  sopsNothingEncrypted,
  sopsStrayCiphertext,
  sopsMalformed,
  sopsIdentityEncrypted,
  sopsValueUndecryptable,
  sopsMacMismatch,
  sopsCommentLeak,
  sopsRecipientDrift,
  sopsSelectorDrift,
  sopsConfigInvalid,
  sopsConfigSuspect,
];

import type { Shape } from '../shape';

const text = (doc: string): Shape => ({ doc, scalar: 'string' });
const list = (doc: string, items: Shape = text(doc)): Shape => ({ doc, items });
const keys = (what: string): Shape => ({ ...list(`${what}, as a list or separated by commas.`), scalar: 'string' });
const indent: Shape = {
  doc: 'How sops lays this format out.',
  fields: { indent: { doc: 'Spaces for each level.', scalar: 'integer' } },
};

const groupFields: Record<string, Shape> = {
  age: list('age or SSH public keys.'),
  pgp: list('PGP fingerprints.'),
  hc_vault: list('Vault transit keys: https://HOST/v1/ENGINE/keys/NAME.'),
  kms: list('AWS KMS keys.', {
    doc: 'An AWS KMS key.',
    fields: {
      arn: text("The key's ARN."),
      role: text('A role to assume first.'),
      context: { doc: 'The encryption context.', values: text('A context value.') },
      aws_profile: text('The AWS profile to use.'),
    },
  }),
  gcp_kms: list('GCP KMS keys.', { doc: 'A GCP KMS key.', fields: { resource_id: text("The key's resource id.") } }),
  azure_keyvault: list('Azure Key Vault keys.', {
    doc: 'An Azure Key Vault key.',
    fields: { vaultUrl: text("The vault's URL."), key: text("The key's name."), version: text("The key's version.") },
  }),
  hckms: list('Huawei Cloud KMS keys.', { doc: 'A Huawei Cloud KMS key.', fields: { key_id: text('REGION:KEY.') } }),
};
const group: Shape = { doc: 'Any one key of a group opens its share.', fields: groupFields };
groupFields.merge = list('Further groups whose keys are folded into this one.', group);

const rule: Shape = {
  doc: 'The keys and selector for the files that it matches.',
  fields: {
    path_regex: text(
      "An unanchored Go regular expression on the path from this file's folder. Without it, the rule matches every file.",
    ),
    age: keys('age or SSH public keys'),
    pgp: keys('PGP fingerprints'),
    kms: keys('AWS KMS key ARNs'),
    gcp_kms: keys('GCP KMS resource ids'),
    azure_keyvault: keys('Azure Key Vault key URLs'),
    hc_vault_transit_uri: keys('Vault transit key URLs'),
    hckms: list('Huawei Cloud KMS key ids.'),
    aws_profile: text('The AWS profile for the keys under kms.'),
    key_groups: list("Splits the data key between groups. When it is set, the rule's other keys are ignored.", group),
    shamir_threshold: { doc: 'How many key groups it takes to decrypt. All of them by default.', scalar: 'integer' },
    encrypted_regex: text('Encrypts only below keys that match. For Kubernetes Secrets: ^(data|stringData)$'),
    unencrypted_regex: text('Encrypts everything except below keys that match.'),
    encrypted_suffix: text('Encrypts only below keys that end so.'),
    unencrypted_suffix: text('Encrypts everything except below keys that end so. The default is _unencrypted.'),
    encrypted_comment_regex: text(
      'Encrypts only entries under a comment that matches. Flux cannot decrypt such a manifest.',
    ),
    unencrypted_comment_regex: text('Encrypts everything except entries under a comment that matches.'),
    mac_only_encrypted: {
      doc: 'Leaves clear values out of the MAC, so that they can be edited by hand.',
      scalar: 'boolean',
    },
  },
};

export const SOPS_CONFIG_SHAPE: Shape = {
  doc: 'The configuration of sops.',
  fields: {
    creation_rules: list('How new files are encrypted. The first rule that matches wins.', rule),
    destination_rules: list('Where `sops publish` sends files.', {
      doc: 'A destination.',
      fields: {
        path_regex: text('The files that go there.'),
        s3_bucket: text('An S3 bucket.'),
        s3_prefix: text('A prefix in the S3 bucket.'),
        gcs_bucket: text('A GCS bucket.'),
        gcs_prefix: text('A prefix in the GCS bucket.'),
        vault_path: text('A path in Vault.'),
        vault_address: text("Vault's address."),
        vault_kv_mount_name: text("The KV engine's mount."),
        vault_kv_version: { doc: "The KV engine's version.", scalar: 'integer' },
        recreation_rule: rule,
        omit_extensions: { doc: 'Drops file extensions from published names.', scalar: 'boolean' },
      },
    }),
    stores: {
      doc: 'The layout that sops writes. Keyloupe keeps the layout that a file has.',
      fields: {
        yaml: indent,
        json: indent,
        json_binary: indent,
        dotenv: { doc: 'No options.', fields: {} },
        ini: { doc: 'No options.', fields: {} },
      },
    },
  },
};

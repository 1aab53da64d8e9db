import { previewBuiltSecrets } from '../flux/preview';
import { previewPaas } from '../paas/preview';
import { previewSealed } from '../sealed/unseal';
import type { Previewer } from './model';

export const PREVIEWERS: readonly Previewer[] = [previewSealed, previewPaas, previewBuiltSecrets];

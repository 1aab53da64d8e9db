import { previewBuiltSecrets } from '../flux/preview';
import type { Previewer } from './model';

export const PREVIEWERS: readonly Previewer[] = [previewBuiltSecrets];

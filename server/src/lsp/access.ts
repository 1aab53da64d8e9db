// The requests behind the Secrets tree and the access picture.
import { ACCESS_PICTURE, type CommandTarget, LIST_SECRETS } from '../protocol';
import { accessAt, listSecrets, pictureOf } from '../service/access';
import type { Session } from './session';

export function serveAccess(session: Session): void {
  const { connection, workspace } = session;
  const uriOf = (path: string): string => session.uriOf(path);
  const answer = <Result>(work: () => Promise<Result>): Promise<unknown> =>
    session.configured.then(work).catch((error: unknown) => session.failure(error));

  connection.onRequest(LIST_SECRETS, () => answer(() => listSecrets(workspace, uriOf)));
  connection.onRequest(ACCESS_PICTURE, (target: CommandTarget) =>
    answer(async () => {
      const access = await accessAt(workspace, session.targetOf(target), uriOf);
      return access ? pictureOf(access) : null;
    }),
  );
}

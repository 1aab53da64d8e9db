import { type Connection, MessageType, ShowMessageRequest } from 'vscode-languageserver';
import type { Prompts, Question } from '../host/host';
import { ASK_CHOICE, ASK_SECRET, ASK_TEXT, type AskParams } from '../protocol';
import { UserError } from '../user-error';

export function editorPrompts(connection: Connection, ownClient: boolean): Prompts {
  // LSP has no text prompt. Any client may answer ours; one that does not is told the way through the CLI.
  const ask = async (
    method: string,
    question: Question,
    extra: Partial<AskParams> = {},
  ): Promise<string | undefined> => {
    try {
      return (
        (await connection.sendRequest<string | null>(method, { message: question.message, ...extra })) ?? undefined
      );
    } catch {
      throw new UserError('unattended', `This editor cannot ask: ${question.message}.`, question.unattended);
    }
  };
  return {
    secret: (question) => ask(ASK_SECRET, question),
    text: (question, suggestion) => ask(ASK_TEXT, question, { suggestion }),
    async choose(question, choices) {
      if (ownClient) return ask(ASK_CHOICE, question, { choices });
      const actions = choices.map((title) => ({ title }));
      return (
        await connection.sendRequest(ShowMessageRequest.type, {
          type: MessageType.Warning,
          message: question.message,
          actions,
        })
      )?.title;
    },
  };
}

import { abortReason, onAbort } from '../core/abort.js';

/** Who is told of a recording's progress. */
export interface RecordingListener {
  /** The whole body has arrived, or with `undefined`, there is too much of it to keep. */
  recorded(body: Uint8Array<ArrayBuffer> | undefined): void;
  failed(error: unknown): void;
  /** The reader has cancelled the stream, or its signal has aborted. */
  cancelled(reason: unknown): void;
}

/**
 * Passes a body on as it arrives, and keeps a copy. Up to `limit` it reads ahead, so that others
 * depend neither on the reader's pace nor on its staying. Beyond that, it reads only when asked.
 */
export function record(
  source: ReadableStream<Uint8Array>,
  limit: number,
  signal: AbortSignal | undefined,
  listener: RecordingListener,
): ReadableStream<Uint8Array> {
  const reader = source.getReader();
  let output: ReadableStreamDefaultController<Uint8Array> | undefined;
  let stopListening: (() => void) | undefined;
  let isRecording = true;

  const detach = (): void => {
    output = undefined;
    stopListening?.();
  };
  const leave = (reason: unknown): void => {
    detach();
    listener.cancelled(reason);
    if (!isRecording) reader.cancel(reason).catch(() => {});
  };
  const fail = (error: unknown): void => {
    output?.error(error);
    detach();
    listener.failed(error);
  };
  const pass = (chunk: Uint8Array | undefined): void => {
    if (chunk) return output?.enqueue(chunk);
    output?.close();
    detach();
  };
  const readAhead = async (): Promise<void> => {
    const chunks: Uint8Array[] = [];
    let length = 0;
    while (isRecording) {
      const { value } = await reader.read();
      if (!value) {
        listener.recorded(concatenate(chunks, length));
        return pass(undefined);
      }
      length += value.length;
      isRecording = length <= limit;
      // The reader may change or transfer what it is given.
      if (isRecording) chunks.push(new Uint8Array(value));
      pass(value);
    }
    // Nobody else wants the rest, so from here an abort comes by way of the source.
    stopListening?.();
    listener.recorded(undefined);
    if (!output) await reader.cancel();
  };

  return new ReadableStream({
    start(controller) {
      output = controller;
      const abort = (): void => {
        controller.error(abortReason(signal!));
        leave(abortReason(signal!));
      };
      if (signal?.aborted) abort();
      else stopListening = signal && onAbort(signal, abort);
      readAhead().catch(fail);
    },
    pull: () => (isRecording ? undefined : reader.read().then(({ value }) => pass(value), fail)),
    cancel: leave,
  });
}

function concatenate(chunks: Uint8Array[], length: number): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(length);
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}

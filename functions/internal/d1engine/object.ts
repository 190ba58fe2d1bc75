// The Durable Object that is a D1 database. Its paths are those of wire/d1.go.

type Bytes = Uint8Array<ArrayBuffer>;

interface Storage {
  transactionSync<T>(work: () => T): T;
  transaction<T>(work: () => Promise<T>): Promise<T>;
}

interface Engine {
  query(batch: ArrayBuffer): Bytes;
  importer(): { write(chunk: Bytes): void; end(): Bytes };
  exporter(options: ArrayBuffer): { read(): Bytes | undefined; close(): void };
}

declare const __ledgeExport: { d1(storage: Storage): Engine };

export class Database {
  private readonly storage: Storage;
  private readonly engine: Engine;

  // Requests take turns, so only one is in memory, and an export sees one moment.
  private last?: Promise<void>;

  constructor(ctx: { storage: Storage }) {
    this.storage = ctx.storage;
    this.engine = __ledgeExport.d1(ctx.storage);
  }

  async fetch(request: Request): Promise<Response> {
    const before = this.last;
    let leave!: () => void;
    this.last = new Promise((resolve) => (leave = resolve));
    await before;
    try {
      if (request.url.endsWith("/export")) return new Response(this.dump(await request.arrayBuffer(), leave));
      const answer = await (request.url.endsWith("/import") ? this.load(request.body) : this.query(request));
      leave();
      return new Response(answer);
    } catch (thrown) {
      leave();
      const { message, status = 400 } = thrown as Error & { status?: number };
      return new Response(message, { status });
    }
  }

  private async query(request: Request): Promise<Bytes> {
    const batch = await request.arrayBuffer();
    return this.storage.transactionSync(() => this.engine.query(batch));
  }

  private load(file: ReadableStream<Bytes> | null): Promise<Bytes> {
    return this.storage.transaction(async () => {
      const importer = this.engine.importer();
      for (const reader = file?.getReader(); reader; ) {
        const { done, value } = await reader.read();
        if (done) break;
        importer.write(value);
      }
      return importer.end();
    });
  }

  private dump(options: ArrayBuffer, leave: () => void): ReadableStream<Bytes> {
    const exporter = this.engine.exporter(options);
    const finish = () => {
      exporter.close();
      leave();
    };
    return new ReadableStream({
      pull(controller) {
        let chunk: Bytes | undefined;
        try {
          chunk = exporter.read();
        } finally {
          if (!chunk) finish();
        }
        if (chunk) controller.enqueue(chunk);
        else controller.close();
      },
      cancel: finish,
    });
  }
}

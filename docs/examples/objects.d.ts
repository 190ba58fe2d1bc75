// Types for the parts of Durable Objects that the examples use.
// A project that has Cloudflare's own declarations does not need this file.

type SqlValue = string | number | ArrayBuffer | null;

interface SqlCursor<Row> extends Iterable<Row> {
  one(): Row;
  toArray(): Row[];
}

interface DurableObjectStorage {
  readonly sql: { exec<Row = Record<string, SqlValue>>(query: string, ...values: SqlValue[]): SqlCursor<Row> };
  readonly kv: { get<Value>(key: string): Value | undefined; put(key: string, value: unknown): void };
  setAlarm(time: number | Date): Promise<void>;
  deleteAll(): Promise<void>;
}

interface DurableObjectState {
  readonly storage: DurableObjectStorage;
}

/** An object's methods, as another script calls them. */
type DurableObjectStub<Class> = { fetch(request: Request): Promise<Response> } & {
  [Name in Exclude<keyof Class, "fetch">]: Class[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

interface DurableObjectNamespace<Class = unknown> {
  getByName(name: string): DurableObjectStub<Class>;
}

declare module "cloudflare:workers" {
  export class DurableObject<Env = unknown> {
    constructor(ctx: DurableObjectState, env: Env);
    protected ctx: DurableObjectState;
    protected env: Env;
  }
}

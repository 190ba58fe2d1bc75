// What the admin API says of scripts.

/** One version of a script. */
export interface Release {
  name: string;
  version: string;
  number: number;
  created: string;
  message?: string;
  size: number;
  bindings?: Binding[];
}

/** A script, as its live version. */
export interface Script extends Release {
  deployed: string;
  url: string;
  buckets: string[];
  own_host?: boolean;
  routes?: string[];
  domains?: string[];
  crons?: string[];
}

/** A member of a script's env. At most one of its optional fields says what it is bound to. */
export interface Binding {
  name: string;
  type: string;
  text?: string;
  json?: unknown;
  namespace_id?: string;
  bucket_name?: string;
  service?: string;
  class_name?: string;
  id?: string;
}

/** One event that a script has handled. */
export interface Trace {
  outcome: string;
  eventTimestamp: number;
  wallTime: number;
  event: {
    request?: { method: string; url: string };
    response?: { status: number };
    cron?: string;
    scheduledTime?: number;
    rpcMethod?: string;
    getWebSocketEvent?: { webSocketEventType: string };
  } | null;
  logs: { level: string; message: unknown[] }[] | null;
  exceptions: { name: string; message: string; stack?: string }[] | null;
  truncated: boolean;
}

// What the admin API says of a month's use.

/** What was asked for over some time. */
export interface Counts {
  class_a: number;
  class_b: number;
  ingress_bytes: number;
  egress_bytes: number;
  kv_reads: number;
  kv_writes: number;
  kv_deletes: number;
  kv_lists: number;
  script_requests: number;
  script_cpu_microseconds: number;
}

/** A month's counts, beside what is stored now. */
export interface Totals extends Counts {
  stored_bytes: number;
  objects: number;
}

/** One day of a line. */
export interface Day extends Counts {
  date: string;
  peak_bytes: number;
}

/** The month of a bucket, a namespace or a script. */
export interface Line extends Totals {
  name: string;
  title?: string;
  days?: Day[];
}

/** One item of a bill. */
export interface Charge {
  item: string;
  quantity: number;
  unit: string;
  cost: number;
}

/** The price of a month. The lines of r2 and s3 are for the same items. */
export interface Statement extends Record<"r2" | "s3" | "workers", { lines: Charge[]; total: number }> {
  prices_date: string;
  currency: string;
  saving: number;
  total: number;
}

/** A month's use and its price. */
export interface Report extends Totals {
  month: string;
  statement: Statement;
  buckets: Line[] | null;
  namespaces: Line[] | null;
  scripts: Line[] | null;
}

// Types for what ledge adds to the Workers API. Copy this file into a project.

/** What is being done to the bucket that a script is attached to. */
interface LedgeBucketEvent {
  readonly bucket: string;
  /** The object's key, decoded. Empty for a listing. */
  readonly key: string;
  /** What the client's call amounts to: a copy or a multipart upload is a "PutObject" too. An event is a "Notification". */
  readonly operation: "GetObject" | "PutObject" | "DeleteObject" | "ListObjects" | "Notification";
  /** The user who signed the request, or null if nobody did. */
  readonly caller: string | null;
}

interface Request {
  /** Undefined on a request to the script's own host. */
  readonly ledge?: LedgeBucketEvent;
}

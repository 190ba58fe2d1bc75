import { ApiError, upload } from "../api";
import { bytes, count, plural } from "../format";
import { button, describe, fill, h, meter } from "../ui";
import { type Target, objectRoute } from "./bucket_api";

const atOnce = 3; // of the six connections that a browser opens to one origin
const maxFileBytes = 5 * 2 ** 30; // one PUT
const drawMillis = 100;
const maxFailuresShown = 50;

interface Transfer {
  target: Target;
  file: File;
  /** Whether the user has agreed to overwrite what is there. */
  replace?: boolean;
  sent: number;
  error?: unknown;
}

/**
 * Uploads files a few at a time, with a panel that stays while the user goes to
 * other pages. It emits "stored" when it runs out of work.
 */
class Uploads extends EventTarget {
  private waiting: Transfer[] = [];
  private active = new Map<Transfer, HTMLElement>(); // with the line that shows each one's progress
  private failed: Transfer[] = [];
  private stored = { files: 0, bytes: 0 };
  private stop = new AbortController();
  private timer = 0;

  private title = h("h2", { role: "status" });
  private bar = meter("Upload progress", 0);
  private running = h("ul");
  private failures = h("ul");
  private dismiss = button("Close", () => this.close(), { kind: "quiet" });
  private again = button("Retry", () => this.retry());
  private panel = h(
    "section",
    { class: "uploads", "aria-label": "Uploads" },
    h("header", null, this.title, this.again, this.dismiss),
    this.bar,
    this.running,
    this.failures,
  );

  constructor() {
    super();
    addEventListener("beforeunload", (event) => this.active.size && event.preventDefault());
  }

  /** Queues a file. An object that is already there is kept until the user says otherwise. */
  add(target: Target, file: File, replace = false): void {
    // The queue can run dry between the files of a folder, so a batch is over only once that has been drawn.
    if (!this.active.size && !this.timer && !this.failed.length && !replace) this.stored = { files: 0, bytes: 0 };
    if (!this.panel.isConnected) document.body.append(this.panel);
    this.waiting.push({ target, file, replace, sent: 0 });
    if (this.active.size < atOnce) void this.work();
  }

  private async work(): Promise<void> {
    for (let next; (next = this.waiting.shift());) await this.send(next);
    if (!this.active.size) this.dispatchEvent(new Event("stored"));
  }

  private async send(t: Transfer): Promise<void> {
    const { signal } = this.stop;
    const line = h("small");
    const row = this.running.appendChild(h("li", null, h("div", null, t.target.key, line)));
    const progress = (sent: number) => {
      t.sent = sent;
      this.timer ||= setTimeout(() => this.draw(), drawMillis);
    };
    this.active.set(t, line);
    progress(0);
    try {
      if (t.file.size > maxFileBytes) throw new Error(`It is over ${bytes(maxFileBytes)}. An S3 client can upload it in parts.`);
      await upload(objectRoute(t.target), t.file, { signal, progress, headers: t.replace ? {} : { "if-none-match": "*" } });
      this.stored.files++;
      this.stored.bytes += t.file.size;
    } catch (error) {
      if (!signal.aborted) this.fail({ ...t, error });
    }
    this.active.delete(t);
    row.remove();
    progress(0);
  }

  private fail(t: Transfer): void {
    if (this.failed.push(t) > maxFailuresShown) return;
    const reason = exists(t) ? "An object with this key already exists." : describe(t.error);
    this.failures.append(h("li", { class: "bad" }, h("div", null, t.target.key, h("small", null, reason))));
  }

  private retry(): void {
    fill(this.failures);
    for (const t of this.failed.splice(0)) this.add(t.target, t.file, t.replace || exists(t));
  }

  private close(): void {
    this.waiting = [];
    this.failed = [];
    this.stop.abort();
    this.stop = new AbortController();
    fill(this.failures);
    this.panel.remove();
  }

  private draw(): void {
    this.timer = 0;
    const { stored, failed } = this;
    const left = [...this.active.keys(), ...this.waiting];
    const sent = left.reduce((sum, t) => sum + t.sent, stored.bytes);
    const total = left.reduce((sum, t) => sum + t.file.size, stored.bytes);
    for (const [t, line] of this.active) line.textContent = `${bytes(t.sent)} of ${bytes(t.file.size)}`;
    const ending = failed.length ? `${count(failed.length)} not uploaded` : `Uploaded ${plural(stored.files, "file")}`;
    this.title.textContent = left.length ? `Uploading ${plural(left.length, "file")}` : ending;
    this.bar.value = total ? sent / total : 1;
    this.bar.className = failed.length ? "bad" : left.length ? "accent" : "good";
    this.dismiss.textContent = left.length ? "Cancel" : "Close";
    this.again.textContent = failed.some(exists) ? "Replace" : "Retry";
    this.again.hidden = left.length > 0 || !failed.length;
  }
}

function exists({ error }: Transfer): boolean {
  return error instanceof ApiError && error.status === 412;
}

/** The tab's one queue. */
export const uploads = new Uploads();

import { api, prefix, send } from "../api";
import { when } from "../format";
import { copyable, field, h, load, save, select, show } from "../ui";
import { type Target, nameOf, objectRoute } from "./bucket_api";

// A link cannot carry the key in a header, so the page holds a small download
// in memory. A larger one is a signed link to the S3 port.
const maxHeldBytes = 64 << 20;

const hour = 3600;
const lifetimes: [seconds: string, label: string][] = [
  [`${hour / 4}`, "15 minutes"],
  [`${hour}`, "1 hour"],
  [`${24 * hour}`, "1 day"],
  [`${7 * 24 * hour}`, "7 days"],
];

function sign(target: Target, options: { expires_in: number; download?: boolean }): Promise<{ url: string; expires: string }> {
  return api.post(objectRoute(target, "/share"), options);
}

/** Saves an object as a file. */
export async function download(target: Target, size: number): Promise<void> {
  if (size <= maxHeldBytes) return save(await (await send("GET", prefix + objectRoute(target))).blob(), nameOf(target.key));
  const { url } = await sign(target, { expires_in: hour, download: true });
  h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }).click();
}

/** Shows a link with which anyone can read an object for a while. */
export function share(target: Target): void {
  const lifetime = select(lifetimes, `${hour}`);
  const link = async () => {
    const { url, expires } = await sign(target, { expires_in: Number(lifetime.value) });
    const terms = ["Anyone with this link can read the object until ", when(expires), ", or until your key is revoked."];
    return [copyable(url, "Link"), h("small", null, terms)];
  };
  let shown = load(link);
  lifetime.onchange = () => shown.replaceWith((shown = load(link)));
  show({ title: `Share ${nameOf(target.key)}` }, field("Expires after", lifetime), shown);
}

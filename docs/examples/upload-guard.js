// Admits only small images, however they arrive: by PUT, multipart upload, copy
// or form. Nothing under keep/ can be deleted, singly or in a batch.
//
//   ledge deploy docs/examples/upload-guard.js --bucket photos

const MAX_BYTES = 10 << 20;
const TYPES = ["image/gif", "image/jpeg", "image/png", "image/webp"];

/** @param {number} status @param {string} reason */
const refuse = (status, reason) => new Response(reason, { status });
const tooLarge = () => refuse(413, `An image can be at most ${MAX_BYTES >> 20} MiB.`);

/** @param {Request} request */
async function upload(request) {
  const type = request.headers.get("content-type")?.split(";")[0].trim().toLowerCase() ?? "";
  if (!TYPES.includes(type)) return refuse(415, `Only ${TYPES.join(", ")} may be stored.`);
  const length = request.headers.get("content-length");
  if (length !== null) return Number(length) > MAX_BYTES ? tooLarge() : fetch(request);

  // A form does not declare its file's length. A body that fails stores nothing.
  let seen = 0;
  const counter = new TransformStream({
    transform(chunk, output) {
      if ((seen += chunk.byteLength) > MAX_BYTES) throw new RangeError("too large");
      output.enqueue(chunk);
    },
  });
  const answer = await fetch(request, { body: request.body?.pipeThrough(counter) });
  return seen > MAX_BYTES ? tooLarge() : answer;
}

export default {
  /** @param {Request} request */
  async fetch(request) {
    if (!request.ledge) return refuse(404, "Ask the bucket, not the script.");
    const { key, operation } = request.ledge;
    if (operation === "PutObject") return upload(request);
    if (operation === "DeleteObject" && key.startsWith("keep/")) return refuse(403, "Nothing under keep/ may be deleted.");
    return fetch(request);
  },
};

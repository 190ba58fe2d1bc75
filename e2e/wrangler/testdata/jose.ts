import * as jose from "jose";

const secret = new TextEncoder().encode("a shared secret of just 32 bytes");
const claims = { sub: "ada" };

async function keys(alg: string) {
  if (/^(HS|A\d|dir|PBES2)/.test(alg)) return { privateKey: secret, publicKey: secret };
  const pair = await jose.generateKeyPair(alg, { extractable: true });
  return {
    privateKey: await jose.importPKCS8(await jose.exportPKCS8(pair.privateKey), alg),
    publicKey: await jose.importJWK(await jose.exportJWK(pair.publicKey), alg),
  };
}

const actions: Record<string, (argument: string) => Promise<unknown>> = {
  async sign(alg) {
    const { privateKey, publicKey } = await keys(alg);
    const token = await new jose.SignJWT(claims).setProtectedHeader({ alg }).setExpirationTime("1h").sign(privateKey);
    if (publicKey === secret) return (await jose.jwtVerify(token, secret)).payload.sub;
    return (await jose.jwtVerify(token, jose.createLocalJWKSet({ keys: [await jose.exportJWK(publicKey)] }))).payload.sub;
  },
  async encrypt(alg) {
    const { privateKey, publicKey } = await keys(alg);
    const enc = alg === "dir" ? "A128CBC-HS256" : "A256GCM";
    const token = await new jose.EncryptJWT(claims).setProtectedHeader({ alg, enc }).encrypt(publicKey);
    return (await jose.jwtDecrypt(token, privateKey, { keyManagementAlgorithms: [alg] })).payload.sub;
  },
  verify: async (token) => (await jose.jwtVerify(token, secret)).payload.sub,
};

export default {
  async fetch(request: Request) {
    const [, action, argument] = new URL(request.url).pathname.split("/");
    try {
      return new Response(String(await actions[action](argument)));
    } catch (error) {
      return new Response(String(error), { status: 401 });
    }
  },
};

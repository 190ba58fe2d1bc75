import { coded, needType, unsupported } from "../internal/errors";
import { isIP } from "../internal/ip";
import { resolve as addressesOf } from "../internal/native";

interface Options {
  family?: number | string;
  all?: boolean;
}

async function find(hostname: string, family: number, missing: string): Promise<{ address: string; family: number }[]> {
  needType("hostname", hostname, "string");
  const addresses = isIP(hostname) ? [hostname] : await addressesOf(hostname);
  const found = addresses.map((address) => ({ address, family: isIP(address) })).filter((entry) => !family || entry.family === family);
  if (found.length === 0) throw Object.assign(coded(Error, missing, `${missing}: ${hostname} has no IPv${family} address`), { hostname });
  return found;
}

async function lookup(hostname: string, options?: Options | number): Promise<unknown> {
  const { family = 0, all = false } = typeof options === "number" ? { family: options } : (options ?? {});
  const found = await find(hostname, Number(`${family}`.replace("IPv", "")), "ENOTFOUND");
  return all ? found : found[0];
}

const resolver = (family: number) => async (hostname: string) => (await find(hostname, family, "ENODATA")).map(({ address }) => address);

async function resolve(hostname: string, type = "A"): Promise<string[]> {
  if (type !== "A" && type !== "AAAA") throw coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", `Records of type ${type} are not supported, only A and AAAA`);
  return resolver(type === "A" ? 4 : 6)(hostname);
}

export const promises = {
  lookup,
  resolve,
  resolve4: resolver(4),
  resolve6: resolver(6),
  NOTFOUND: "ENOTFOUND",
  NODATA: "ENODATA",
  ...unsupported(
    "dns",
    "Resolver getServers lookupService resolveAny resolveCaa resolveCname resolveMx resolveNaptr resolveNs resolvePtr resolveSoa " +
      "resolveSrv resolveTxt reverse setDefaultResultOrder setServers",
  ),
};

export default promises;

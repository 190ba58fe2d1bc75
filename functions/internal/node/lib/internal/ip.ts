const octet = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
const dotted = new RegExp(`^(${octet}\\.){3}${octet}$`);

export const isIPv4 = (text: unknown): boolean => dotted.test(`${text}`);

export function isIPv6(text: unknown): boolean {
  const address = /^([\da-f:.]+)(%[\w.:-]+)?$/i.exec(`${text}`)?.[1];
  return address !== undefined && URL.canParse(`http://[${address}]`);
}

export const isIP = (text: unknown): number => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0);

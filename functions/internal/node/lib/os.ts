// Nothing here describes the server: a script has no business knowing it.
import { unsupported } from "./internal/errors";

const home = "/tmp/";

export default {
  EOL: "\n",
  devNull: "/dev/null",
  arch: () => "x64",
  machine: () => "x86_64",
  endianness: () => "LE",
  platform: () => "linux",
  type: () => "Linux",
  release: () => "",
  version: () => "",
  hostname: () => "localhost",
  homedir: () => home,
  tmpdir: () => home,
  userInfo: () => ({ uid: 0, gid: 0, username: "", homedir: home, shell: null }),
  availableParallelism: () => 1,
  cpus: () => [],
  networkInterfaces: () => ({}),
  loadavg: () => [0, 0, 0],
  freemem: () => 0,
  totalmem: () => 0,
  uptime: () => 0,
  ...unsupported("os", "getPriority setPriority"),
};

import { prefix, send } from "../api";
import { type Identity, remember } from "../session";
import { card, field, fill, form, h, input, notice } from "../ui";

/** Draws the product's mark and name. */
export function brand(): HTMLElement {
  return h("div", { class: "brand" }, h("img", { src: "/console/icon.svg", alt: "", width: 28, height: 28 }), "ledge");
}

/** Asks for a key until the server accepts one, and returns whose it is. */
export function signIn(): Promise<Identity> {
  const { promise, resolve } = Promise.withResolvers<Identity>();
  const accessKey = input({ required: true, name: "username", autocomplete: "username" });
  const secretKey = input({ required: true, name: "password", autocomplete: "current-password", type: "password" });
  const submit = async () => {
    const token = `${accessKey.value.trim()}:${secretKey.value.trim()}`;
    if (/[^ -~]/.test(token)) throw new Error("A key has only printable ASCII characters. Check what was pasted.");
    const response = await send("GET", prefix + "/whoami", { headers: { authorization: `Bearer ${token}` } });
    remember(token);
    resolve(await response.json());
  };
  const content = card(
    {},
    h("h1", null, "Sign in to ", location.host),
    !isSecureContext && notice("warn", "This connection is plain HTTP, so others on the network can read the key."),
    form("Sign in", submit, field("Access key", accessKey), field("Secret key", secretKey)),
  );
  const hint = h("p", { class: "muted" }, "On the server, ", h("code", null, "ledge env"), " prints the root key.");
  fill(document.body, h("main", { class: "sign-in" }, brand(), content, hint));
  document.title = "Sign in · ledge";
  accessKey.focus();
  return promise;
}

import { ApiError, api } from "./api";
import { signIn } from "./pages/signin";
import { type Identity, token } from "./session";
import { shell } from "./shell";
import { applyTheme } from "./theme";
import { failure, fill } from "./ui";

async function start(): Promise<void> {
  try {
    shell(token() ? await api.get<Identity>("/whoami") : await signIn());
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) return; // on the way to the sign-in page
    fill(document.body, failure(error, start));
  }
}

applyTheme();
void start();

// The module cloudflare:email. Libraries import it whether or not they send mail, so it fails only in use.

export class EmailMessage {
  constructor() {
    throw new Error("EmailMessage is not supported: ledge neither sends nor receives email");
  }
}

package adminapi

// LocalName is the TLS server name under which the admin port presents the
// certificate in its Target, which lasts while the operator's are replaced.
const LocalName = "local.ledge.invalid"

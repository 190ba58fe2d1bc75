package ledgetest

import "path/filepath"

// TrustItself is a step for New over https. It has the server's scripts trust
// its certificate, which is in the files returned, so that a peer can use it too.
func (s *Server) TrustItself() (cert, key string) {
	cert, key = filepath.Join(s.home, "cert.pem"), filepath.Join(s.home, "key.pem")
	s.env = append(s.env, "SSL_CERT_FILE="+cert)
	return cert, key
}

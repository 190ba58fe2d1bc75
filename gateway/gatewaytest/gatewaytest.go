// Package gatewaytest starts a whole ledge inside another program's tests, as
// httptest does a web server. It needs no binary, container or TestMain.
package gatewaytest

import (
	"context"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway"
)

// Scripts run in child processes of the test binary, which must not go on to run the tests.
func init() {
	returned := make(chan struct{})
	go func() { // initialisation is tied to one thread, which would slow a runner
		functions.RunnerMain()
		close(returned)
	}()
	<-returned
}

// Start serves a new store on free loopback ports until the test ends. It returns
// the server's addresses and root key. Each function may change the Config first.
func Start(t testing.TB, configure ...func(*gateway.Config)) gateway.Info {
	t.Helper()
	config := gateway.Config{DataDir: t.TempDir()}
	for _, change := range configure {
		change(&config)
	}
	server, err := gateway.Start(context.WithoutCancel(t.Context()), config)
	if err != nil {
		t.Fatalf("start ledge: %v", err)
	}
	t.Cleanup(func() {
		if err := server.Shutdown(context.WithoutCancel(t.Context())); err != nil {
			t.Errorf("stop ledge: %v", err)
		}
	})
	return server.Info
}

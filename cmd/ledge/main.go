// Ledge stores objects behind the S3 API on erasure-coded drives, serves them
// to the public, and runs scripts in front of them.
package main

import (
	"context"
	"os"

	"github.com/ledgestore/ledge/cmd/ledge/internal/cli"
	"github.com/ledgestore/ledge/functions"
)

func main() {
	functions.RunnerMain()
	os.Exit(cli.Run(context.Background(), cli.Process{Args: os.Args, Getenv: os.Getenv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
}

package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ledgestore/ledge/bench/internal/contest"
	"github.com/ledgestore/ledge/bench/internal/scenario"
	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/workload"
)

const (
	maxRounds   = 100
	maxRoundMiB = 1 << 20
	maxObjects  = 100_000_000
)

type config struct {
	contest.Contest
	targets []target.Target
	peers   []target.Peer
	local   bool

	// Either takes the place of the contest between servers.
	scenario *scenario.Scenario
	against  func(*contest.Contest, context.Context, *target.Local) error

	jsonPath, chartPath string
}

func parseFlags(args []string, stderr io.Writer) (config, error) {
	var c config
	c.Progress = stderr
	var endpoints []string
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Func("endpoint", "measure `NAME=URL`, where URL is http[s]://[ACCESS_KEY:SECRET_KEY@]HOST[:PORT]; may be repeated",
		func(spec string) error { endpoints = append(endpoints, spec); return nil })
	flags.BoolVar(&c.local, "ledge", false, "build and measure a ledge in a temporary folder, as happens with no -endpoint")
	flags.StringVar(&c.Region, "region", cmp.Or(os.Getenv("AWS_REGION"), "us-east-1"), "the region to sign for")
	names := flags.String("workloads", "", "the workloads to run, of "+workload.Names()+" (default: all that apply)")
	alone := flags.Bool("alone", false, "do not start the peers that are on PATH")
	scenarioName := flags.String("scenario", "", "run the scenario `NAME` ("+scenario.Names+") on a new ledge")
	objects := flags.Int("objects", 0, "how many objects the scenario stores (default: its own number)")
	flags.IntVar(&c.Rounds, "rounds", 3, "timed rounds of each workload on each endpoint")
	flags.DurationVar(&c.Duration, "duration", 3*time.Second, "the length of a round")
	roundMiB := flags.Int64("round-mib", 2048, "end a round early once it has written this many MiB")
	flags.StringVar(&c.jsonPath, "json", "", "also write the results as JSON to `FILE`")
	flags.StringVar(&c.chartPath, "chart", "", "also draw the rates as SVG in `FILE`")
	if err := flags.Parse(args); err != nil {
		return c, err
	}

	switch {
	case flags.NArg() > 0:
		return c, fmt.Errorf("got %d arguments that are not flags: see -help", flags.NArg())
	case c.Rounds < 1 || c.Rounds > maxRounds:
		return c, fmt.Errorf("-rounds must be from 1 to %d", maxRounds)
	case c.Duration <= 0 || c.Duration > workload.MaxDuration:
		return c, fmt.Errorf("-duration must be positive and at most %v", workload.MaxDuration)
	case *roundMiB < 1 || *roundMiB > maxRoundMiB:
		return c, fmt.Errorf("-round-mib must be from 1 to %d", maxRoundMiB)
	case *objects < 0 || *objects > maxObjects || *objects > 0 && *scenarioName == "":
		return c, fmt.Errorf("-objects must be from 1 to %d, and needs -scenario", maxObjects)
	case *scenarioName != "" && len(endpoints) > 0:
		return c, errors.New("-scenario looks inside a ledge of its own, so it takes no -endpoint")
	}
	c.RoundBytes = *roundMiB << 20
	c.local = c.local || len(endpoints) == 0

	if len(endpoints) == 0 && !*alone {
		c.peers = target.Peers()
	}
	usual, err := c.choose(*scenarioName, *objects)
	if err != nil {
		return c, err
	}
	if len(endpoints) > 0 || runtime.GOOS != "linux" {
		usual = strings.ReplaceAll(usual, ","+workload.Cold, "")
	}
	if c.Workloads, err = workload.Select(cmp.Or(*names, usual)); err != nil {
		return c, err
	}
	err = c.addTargets(endpoints)
	return c, err
}

// choose sets what is run, and returns the workloads that it has by default.
func (c *config) choose(name string, objects int) (workloads string, err error) {
	workloads = workload.Names()
	switch name {
	case "":
	case "edge":
		c.against = (*contest.Contest).Edge
	case "degraded":
		c.against, workloads = (*contest.Contest).Degraded, "get-4k,range-64k,get-1m,get-64m,"+workload.Cold
	case "cluster":
		c.against, workloads = (*contest.Contest).Cluster, strings.ReplaceAll(workloads, ","+workload.Cold, "")
	case "growth":
		c.against, workloads = (*contest.Contest).Growth, "put-4k,get-4k,list,delete"
	default:
		if c.scenario, err = scenario.Select(name, objects); err == nil && c.chartPath != "" {
			err = fmt.Errorf("the scenario %s has no rates for -chart", name)
		}
	}
	return workloads, err
}

func (c *config) addTargets(endpoints []string) error {
	key := aws.Credentials{
		AccessKeyID:     os.Getenv("AWS_ACCESS_KEY_ID"),
		SecretAccessKey: os.Getenv("AWS_SECRET_ACCESS_KEY"),
		SessionToken:    os.Getenv("AWS_SESSION_TOKEN"),
	}
	for _, spec := range endpoints {
		t, err := target.Parse(spec, c.Region, key)
		if err != nil {
			return err
		}
		if (c.local && t.Name == target.LocalName) || slices.Contains(target.Names(c.targets), t.Name) {
			return fmt.Errorf("two endpoints are named %s", t.Name)
		}
		c.targets = append(c.targets, t)
	}
	return nil
}

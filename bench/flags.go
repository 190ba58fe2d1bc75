package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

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
	workload.Options
	workloads []workload.Workload
	scenario  *scenario.Scenario // run in place of the workloads
	targets   []target.Target
	local     bool
	region    string
	jsonPath  string
}

func parseFlags(args []string, stderr io.Writer) (config, error) {
	c := config{Options: workload.Options{Progress: stderr}}
	var endpoints []string
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Func("endpoint", "measure `NAME=URL`, where URL is http[s]://[ACCESS_KEY:SECRET_KEY@]HOST[:PORT]; may be repeated",
		func(spec string) error { endpoints = append(endpoints, spec); return nil })
	flags.BoolVar(&c.local, "ledge", false, "build and measure a ledge in a temporary folder, as happens with no -endpoint")
	flags.StringVar(&c.region, "region", cmp.Or(os.Getenv("AWS_REGION"), "us-east-1"), "the region to sign for")
	names := flags.String("workloads", workload.Names(), "the workloads to run")
	scenarioName := flags.String("scenario", "", "run the scenario `NAME` (space, scale, listing, kv, scripts or metering) on a new ledge, in place of the workloads")
	objects := flags.Int("objects", 0, "how many objects the scenario stores (default: its own number)")
	flags.IntVar(&c.Rounds, "rounds", 3, "timed rounds of each workload on each endpoint")
	flags.DurationVar(&c.Duration, "duration", 3*time.Second, "the length of a round")
	roundMiB := flags.Int64("round-mib", 2048, "end a round early once it has written this many MiB")
	flags.StringVar(&c.jsonPath, "json", "", "also write the results as JSON to `FILE`")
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

	var err error
	if *scenarioName != "" {
		c.scenario, err = scenario.Select(*scenarioName, *objects)
		return c, err
	}
	if c.workloads, err = workload.Select(*names); err != nil {
		return c, err
	}
	err = c.addTargets(endpoints)
	return c, err
}

func (c *config) addTargets(endpoints []string) error {
	key := aws.Credentials{
		AccessKeyID:     os.Getenv("AWS_ACCESS_KEY_ID"),
		SecretAccessKey: os.Getenv("AWS_SECRET_ACCESS_KEY"),
		SessionToken:    os.Getenv("AWS_SESSION_TOKEN"),
	}
	for _, spec := range endpoints {
		t, err := target.Parse(spec, c.region, key)
		if err != nil {
			return err
		}
		if (c.local && t.Name == target.LocalName) || slices.Contains(namesOf(c.targets), t.Name) {
			return fmt.Errorf("two endpoints are named %s", t.Name)
		}
		c.targets = append(c.targets, t)
	}
	return nil
}

func namesOf(targets []target.Target) []string {
	names := make([]string, len(targets))
	for i, t := range targets {
		names[i] = t.Name
	}
	return names
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/memsweep/memsweep/internal/agentfiles"
	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/cli/scancli"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/scanner"
)

type scanFlags struct {
	*scancli.Flags
	tables, columns []string
	baseline, shard string
	workers         int
	list, agents    bool
}

func scanCommand(p *cli.Process) *cobra.Command {
	command := &cobra.Command{
		Use:   "scan-secrets [flags] SOURCE...",
		Short: "Find credentials in agents' memory stores",
		Long: `Find credentials in agents' memory stores, without changing a store or showing a secret.

A SOURCE is a Postgres URL, a SQLite file, any other file, a folder, or - for stdin.
With none, DATABASE_URL is scanned. PG* variables and .pgpass work as in psql.

Exit codes: 0 everything was read and nothing reached --fail-on; 1 something reached it;
2 wrong usage, or something could not be read.`,
		Example: `  scan-secrets memory.db
  scan-secrets postgres://auditor@db/app -o report.json -o report.md
  scan-secrets --agents --baseline accepted.json`,
		Args: cobra.ArbitraryArgs,
	}
	f := &scanFlags{Flags: scancli.NewFlags(command)}
	flags := command.Flags()
	flags.StringArrayVar(&f.tables, "table", nil, "read only the tables that match `GLOB`; repeatable")
	flags.StringArrayVar(&f.columns, "column", nil, "read only the columns that match `GLOB`; repeatable")
	flags.StringVar(&f.baseline, "baseline", "", "accept the findings of `REPORT.json`")
	flags.StringVar(&f.shard, "shard", "", "read only share `K/N` of the tables and files; merge with render")
	flags.IntVar(&f.workers, "workers", 0, "scan on `N` cores (default all)")
	flags.BoolVar(&f.list, "list", false, "show what would be read, and stop")
	flags.BoolVar(&f.agents, "agents", false, "add the agent memory and history found in the home folder")
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := f.check(command); err != nil {
			return err
		}
		return f.scan(command.Context(), p, args)
	}
	return command
}

func (f *scanFlags) check(command *cobra.Command) error {
	switch {
	case f.list && (f.Files != nil || f.Format != "" && f.Format != "table" && f.Format != "json"):
		return errors.New("--list makes no report; leave out -o, and use -f table or -f json")
	case f.baseline == "-":
		return errors.New("--baseline needs a file, since stdin is for what is scanned")
	case f.shard == "" && command.Flags().Changed("shard"):
		return errors.New("--shard is empty; give K/N, such as 1/4")
	}
	return nil
}

func (f *scanFlags) scan(ctx context.Context, p *cli.Process, args []string) error {
	job, err := f.Prepare(p)
	if err != nil {
		return err
	}
	job.Baseline = f.baseline
	job.Options.Tables, job.Options.Columns, job.Options.Workers, job.Options.List = f.tables, f.columns, f.workers, f.list
	if f.shard != "" {
		if job.Options.Shard, err = scanner.ParseShard(f.shard); err != nil || job.Options.Shard.Count > report.MaxShards {
			return fmt.Errorf("--shard takes K/N, such as 1/4, with K from 1 to N and N up to %d", report.MaxShards)
		}
	}
	named, err := f.targets(p, args)
	if err != nil {
		return err
	}
	return job.Run(ctx, named.allPaths(), named.open(p)...)
}

func (f *scanFlags) targets(p *cli.Process, args []string) (targets, error) {
	named := sortTargets(args)
	switch {
	case f.agents:
		home, err := os.UserHomeDir()
		if err != nil {
			return named, fmt.Errorf("--agents needs the home folder: %w", err)
		}
		found := agentfiles.Home(home, p.Getenv)
		if len(found) == 0 && len(args) == 0 {
			return named, fmt.Errorf("found no agent memory or history in %s; name a source instead", home)
		}
		if len(found) == 0 && !f.Quiet {
			p.Say("note: found no agent memory or history in " + home)
		}
		named.found = found
	case len(args) > 0:
	case p.Getenv("DATABASE_URL") != "":
		named = databaseURL(p.Getenv("DATABASE_URL"))
	default:
		return named, errors.New("nothing to scan; name a source, set DATABASE_URL or add --agents (see 'scan-secrets --help')")
	}
	return named, nil
}

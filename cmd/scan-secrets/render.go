package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/cli/scancli"
	"github.com/memsweep/memsweep/report"
)

func renderCommand(p *cli.Process) *cobra.Command {
	command := &cobra.Command{
		Use:   "render [flags] REPORT.json...",
		Short: "Convert a JSON report, or merge the shards of one scan",
		Long: `Convert a JSON report to any format, or merge the shards of one scan.

The exit code is the one that the whole scan would have had, under the scan's own --fail-on
unless another is given. A missing shard makes the result incomplete.`,
		Example: "  scan-secrets render report.json -f markdown\n  scan-secrets render shard-*.json -o report.json",
	}
	flags := scancli.NewOutputFlags(command)
	config := configFlag(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return errors.New("nothing to render; name a JSON report, or - for stdin")
		}
		policy, inspector, err := scancli.Configure(p, *config, false)
		if err != nil {
			return err
		}
		output, err := flags.Open(p, append([]string{policy.Path}, paths...)...)
		if err != nil {
			return err
		}
		shards := make([]*report.Report, len(paths))
		for i, path := range paths {
			if shards[i], err = loadReport(p, path, inspector); err != nil {
				return err
			}
		}
		merged, err := report.Merge(shards...)
		if misfit := (*report.MergeError)(nil); errors.As(err, &misfit) {
			return fmt.Errorf("cannot merge %s: %w", paths[misfit.Index], err)
		}
		return output.Deliver(command.Context(), merged)
	}
	return command
}

func configFlag(command *cobra.Command) *string {
	return command.Flags().String("config", "", "read the configuration from `FILE` instead of .memsweep.yaml")
}

func loadReport(p *cli.Process, path string, masker report.Masker) (*report.Report, error) {
	if isAddress(path) {
		return nil, errors.New("a database address stands where a JSON report is expected; check the order of the arguments")
	}
	return scancli.LoadReport(p, path, masker)
}

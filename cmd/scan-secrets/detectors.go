package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/cli/scancli"
	"github.com/memsweep/memsweep/report"
)

func detectorsCommand(p *cli.Process) *cobra.Command {
	command := &cobra.Command{
		Use:   "detectors",
		Short: "List the rules in force, with their tiers and where to revoke what they find",
		Args:  cobra.NoArgs,
	}
	var format string
	scancli.Choice(command, &format, "format", "f", "`FORMAT` of the list", []string{"table", "json", "markdown"})
	config := configFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		_, inspector, err := scancli.Configure(p, *config, true)
		if err != nil {
			return err
		}
		return report.WriteRules(p.Stdout, cmp.Or(format, "table"), inspector, inspector.Rules())
	}
	return command
}

package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/cli/scancli"
	"github.com/memsweep/memsweep/internal/plan"
)

func planCommand(p *cli.Process) *cobra.Command {
	command := &cobra.Command{
		Use:   "plan [flags] REPORT.json [SOURCE...]",
		Short: "Print the MCP tool calls that resolve a report; changes nothing",
		Long: `Print one MCP tool call, as a line of JSON, for each live memory that holds a credential.

From the report alone the call is forget. Given the source too, it is a remember that supersedes
the memory with the same text, less its credentials. What no call can do is said on stderr.

Rotate the credentials first: a forgotten or superseded memory keeps its text.`,
		Example: "  scan-secrets plan report.json\n  scan-secrets plan report.json memory.db > plan.jsonl",
	}
	config := configFlag(command)
	writePathOnly := command.Flags().Bool("write-path-only", false, "leave alone a memory that holds only loose leads")
	quiet := command.Flags().BoolP("quiet", "q", false, "print no advice")
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("nothing to plan for; name a JSON report, or - for stdin")
		}
		_, inspector, err := scancli.Configure(p, *config, false)
		if err != nil {
			return err
		}
		rep, err := loadReport(p, args[0], inspector)
		if err != nil {
			return err
		}
		options := plan.Options{Inspector: inspector, WritePathOnly: *writePathOnly, Sources: sortTargets(args[1:]).open(p)}
		planned, err := plan.Make(command.Context(), rep, options)
		if err != nil {
			return err
		}
		if err := planned.Write(p.Stdout); err != nil {
			return fmt.Errorf("the plan on stdout is cut short: %w", err)
		}
		if !*quiet {
			for _, line := range planned.Advice {
				p.Say(line)
			}
		}
		if !rep.Complete() {
			return errors.New("the report is incomplete, so this plan is too; see its coverage, and scan again")
		}
		return nil
	}
	return command
}

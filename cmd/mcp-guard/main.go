// Command mcp-guard keeps secrets and personal data from crossing between an agent and its MCP servers.
package main

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/gateway/child"
)

func main() {
	heedMemoryCap()
	cli.Main(newRootCommand)
}

func newRootCommand(p *cli.Process) *cobra.Command {
	if slices.Contains(p.Args, "serve") || slices.Contains(p.Args, child.KeeperCommand) {
		p.Grace = 10 * time.Second // Servers are stopped in steps, and remote sessions are ended.
	}
	root := &cobra.Command{
		Use:   "mcp-guard",
		Short: "Stop secrets and personal data between an agent and its MCP servers",
	}
	root.PersistentFlags().BoolP("quiet", "q", false, "print only errors on stderr")
	root.AddCommand(newServeCommand(p), newKeeperCommand(),
		newCheckCommand(), newRedactCommand(), newPolicyCommand(p), newEvidenceCommand(p))
	return root
}

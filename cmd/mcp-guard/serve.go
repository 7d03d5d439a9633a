package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/evidence"
	"github.com/memsweep/memsweep/internal/gateway"
	"github.com/memsweep/memsweep/internal/gateway/child"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/policy"
	"github.com/memsweep/memsweep/internal/policy/signing"
)

type serveFlags struct {
	policy, key, listen, evidence string
	unsigned                      bool
	options                       gateway.Options
}

func newServeCommand(p *cli.Process) *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve [flags] [-- COMMAND...]",
		Short: "Run the gateway in front of MCP servers",
		Long: `Run the gateway in front of the server that COMMAND starts, and of those in the policy.

A call that holds a secret is refused, and a secret in a result becomes a marker. With data.redact
in the policy, personal data becomes placeholders too.

The client connects over stdio or, with --listen, over streamable HTTP. There each caller needs a
bearer token: set ` + gateway.TokensVariable + ` to NAME=TOKEN pairs, separated by commas.`,
		Example: `  mcp-guard serve -- npx -y @modelcontextprotocol/server-memory
  mcp-guard serve --policy policy.yaml --key memsweep.pub --listen 8765`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && command.ArgsLenAtDash() != 0 {
				return errors.New("put -- before the server's command, as in 'mcp-guard serve -- node server.js'")
			}
			for _, name := range []string{"policy", "key", "listen", "evidence"} {
				// An unset shell variable must not switch a protection off.
				if flag := command.Flag(name); flag.Changed && flag.Value.String() == "" {
					return fmt.Errorf("--%s is empty; give it a value or leave it out", name)
				}
			}
			f.options.Say, f.options.Note = p.Say, p.Say
			if quiet, _ := command.Flags().GetBool("quiet"); quiet {
				f.options.Note = func(string) {}
			}
			return f.serve(command.Context(), p, args)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.policy, "policy", "", "the policy `FILE`; needs --key or --unsigned")
	flags.StringVar(&f.key, "key", "", "start only if the policy is signed by this `PUBKEY`, a file or the key itself")
	flags.BoolVar(&f.unsigned, "unsigned", false, "use the policy without a signature")
	flags.StringVar(&f.listen, "listen", "", "serve HTTP on `ADDR`, a port on loopback or HOST:PORT, instead of stdio")
	flags.StringVar(&f.options.Agent, "agent", "", "the agent's `NAME`, for the policy and the evidence (default: the HTTP caller's)")
	flags.StringVar(&f.evidence, "evidence", "", "keep evidence in `DIR` (default: ~/.local/state/memsweep/evidence)")
	flags.DurationVar(&f.options.Timeout, "timeout", 2*time.Minute, "fail a call that gets no answer or progress for this long")
	flags.DurationVar(&f.options.SessionTimeout, "session-timeout", time.Hour, "end an HTTP session that is idle for this long")
	return command
}

func (f *serveFlags) serve(ctx context.Context, p *cli.Process, command []string) (err error) {
	options := f.options
	if options.Timeout <= 0 || options.SessionTimeout <= 0 {
		return errors.New("a timeout must be above zero, such as 30s")
	}
	var signature signing.Signature
	if options.Policy, signature, err = f.loadPolicy(); err != nil {
		return err
	}
	inspector, err := inspect.New(options.Policy.Secrets.Settings, inspect.Scope{Loose: true})
	if err != nil {
		return err
	}
	p.MaskWith(inspector.Mask)
	if options.Command = command; len(command) == 0 && len(options.Policy.Servers) == 0 {
		return errors.New("there is no server to guard; give its command after --, or list it under servers in a policy")
	}

	var listener net.Listener
	if f.listen != "" {
		if options.Callers, err = gateway.ParseCallers(p.Getenv(gateway.TokensVariable)); err != nil {
			return err
		}
		if listener, err = gateway.Listen(f.listen); err != nil {
			return err
		}
		defer listener.Close()
	}
	if options.Evidence, err = f.openEvidence(options.Policy); err != nil {
		return err
	}
	if options.Evidence != nil {
		defer func() { err = cmp.Or(err, options.Evidence.Close()) }()
	}
	if f.key != "" {
		if err := options.Evidence.AdmitPolicy(f.policy, signature.KeyID, signature.Signed); err != nil {
			return err
		}
	}

	options.Environment, options.Version = os.Environ(), cli.Version()
	g, err := gateway.Start(ctx, options)
	if err != nil {
		return err
	}
	defer g.Close()
	if listener == nil {
		return g.ServeStdio(ctx, p.Stdin, p.Stdout)
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		p.Say("other machines can reach this address, and tokens cross the network in the clear; put a TLS proxy in front")
	}
	options.Note("listening on http://" + listener.Addr().String() + "/mcp")
	return g.ServeListener(ctx, listener)
}

func (f *serveFlags) loadPolicy() (*policy.Policy, signing.Signature, error) {
	var err error
	switch {
	case f.key != "" && f.unsigned:
		err = errors.New("--key and --unsigned contradict each other; give one")
	case f.policy == "" && (f.key != "" || f.unsigned):
		err = errors.New("--key and --unsigned apply to a policy; add --policy FILE")
	case f.policy == "":
		return &policy.Policy{}, signing.Signature{}, nil
	case f.key != "":
		return signing.Load(f.policy, f.key)
	case f.unsigned:
		loaded, err := policy.Load(f.policy)
		return loaded, signing.Signature{}, err
	default:
		err = fmt.Errorf("a policy needs --key or --unsigned; to sign it, run 'mcp-guard policy keygen' and "+
			"'mcp-guard policy sign %[1]s', then 'mcp-guard serve --policy %[1]s --key memsweep.pub'", f.policy)
	}
	return nil, signing.Signature{}, err
}

// openEvidence gives no store only where nothing depends on one, and there is no place for it.
func (f *serveFlags) openEvidence(loaded *policy.Policy) (store *evidence.Store, err error) {
	dir := f.evidence
	if dir == "" {
		dir, err = evidence.DefaultDir()
	}
	if err == nil {
		store, err = evidence.Open(dir)
	}
	if err != nil && f.evidence == "" && f.key == "" && loaded.Data.Redact == nil {
		f.options.Say("no evidence is kept: " + err.Error())
		return nil, nil
	}
	return store, err
}

// newKeeperCommand is how the gateway starts each server, and is not for users.
func newKeeperCommand() *cobra.Command {
	return &cobra.Command{
		Use: child.KeeperCommand, Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			status, err := child.Keep(command.Context(), args)
			if err != nil {
				return err
			}
			return cli.Exit(status)
		},
	}
}

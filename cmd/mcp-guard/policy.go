package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/policy"
	"github.com/memsweep/memsweep/internal/policy/signing"
)

const (
	defaultKeyName   = "memsweep"
	passwordVariable = "MEMSWEEP_POLICY_PASSWORD"
)

// addPolicyFlag is for the commands that only try a policy, and so ask for no signature.
func addPolicyFlag(command *cobra.Command) (load func() (*policy.Policy, error)) {
	var path string
	command.Flags().StringVar(&path, "policy", "", "take the settings from this policy `FILE`")
	command.Flags().StringVar(&path, "config", "", "the scanners' name for --policy `FILE`")
	return func() (*policy.Policy, error) {
		if path == "" {
			return &policy.Policy{}, nil
		}
		return policy.Load(path)
	}
}

// newGroup makes a command that only holds others.
func newGroup(name, short string, members ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	group.RunE = func(*cobra.Command, []string) error {
		return fmt.Errorf("a subcommand is missing; see '%s --help'", group.CommandPath())
	}
	group.AddCommand(members...)
	return group
}

func newPolicyCommand(p *cli.Process) *cobra.Command {
	return newGroup("policy", "Make keys, and sign and verify a policy, in minisign's format",
		newKeygenCommand(p), newSignCommand(p), newVerifyCommand(p))
}

func newKeygenCommand(p *cli.Process) *cobra.Command {
	command := &cobra.Command{
		Use:   "keygen [NAME]",
		Short: "Write a key pair to NAME.key and NAME.pub (default: " + defaultKeyName + ")",
		Long: `Writes a secret key to NAME.key and its public key to NAME.pub, and replaces no file.
The secret key is encrypted if a password is typed or is in $` + passwordVariable + `.`,
		Args: cobra.MaximumNArgs(1),
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		name := strings.TrimSuffix(cmp.Or(append(args, defaultKeyName)...), ".key")
		password, err := askPassword(p, "Password for the secret key (empty for none): ")
		if err != nil {
			return err
		}
		if password != "" {
			if again, err := askPassword(p, "Once more: "); err != nil || again != password {
				return cmp.Or(err, errors.New("the passwords differ; try again"))
			}
		}
		public, err := signing.Generate(name+".key", name+".pub", password)
		if err != nil {
			return err
		}
		tell(p, command, fmt.Sprintf("wrote %s.pub and %[1]s.key; keep the .key file where no agent can read it", name))
		_, err = fmt.Fprintln(p.Stdout, public)
		return err
	}
	return command
}

func newSignCommand(p *cli.Process) *cobra.Command {
	command := &cobra.Command{
		Use:   "sign POLICY",
		Short: "Check a policy, and write its signature to POLICY" + signing.Extension,
		Args:  cobra.ExactArgs(1),
	}
	keyFile := command.Flags().String("key", defaultKeyName+".key", "the secret key's `FILE`")
	lifetime := command.Flags().String("expires", "", "let the signature lapse after a `TIME` such as 90d or 12h")
	command.RunE = func(command *cobra.Command, args []string) error {
		now := time.Now()
		expires, err := expiry(now, *lifetime)
		if err != nil {
			return err
		}
		key, err := signing.ReadSecretKey(*keyFile, func() (string, error) {
			password, err := askPassword(p, "Password for the secret key: ")
			if err == nil && password == "" {
				err = errors.New("the secret key is encrypted; type its password at a terminal, or set " + passwordVariable)
			}
			return password, err
		})
		if err != nil {
			return err
		}
		if err := signing.Sign(args[0], key, now, expires); err != nil {
			return err
		}
		tell(p, command, "wrote "+args[0]+signing.Extension)
		return nil
	}
	return command
}

func newVerifyCommand(p *cli.Process) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify POLICY",
		Short: "Check a policy and its signature, as serve would",
		Args:  cobra.ExactArgs(1),
	}
	key := command.Flags().String("key", defaultKeyName+".pub", "the `PUBKEY` file, or the public key itself")
	command.RunE = func(_ *cobra.Command, args []string) error {
		loaded, signature, err := signing.Load(args[0], *key)
		if err != nil {
			return err
		}
		verdict := fmt.Sprintf("valid: sha256:%s, signed by key %s", loaded.Digest, signature.KeyID)
		if !signature.Signed.IsZero() {
			verdict += " at " + signature.Signed.Format(time.RFC3339)
		}
		if !signature.Expires.IsZero() {
			verdict += ", expires " + signature.Expires.Format(time.RFC3339)
		}
		_, err = fmt.Fprintln(p.Stdout, verdict)
		return err
	}
	return command
}

// tell prints a note, unless --quiet was given.
func tell(p *cli.Process, command *cobra.Command, note string) {
	if quiet, _ := command.Flags().GetBool("quiet"); !quiet {
		p.Say(note)
	}
}

// expiry returns the zero time for no lifetime.
func expiry(now time.Time, lifetime string) (time.Time, error) {
	if lifetime == "" {
		return time.Time{}, nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(lifetime, "d"), 10, 16); err == nil && days > 0 && strings.HasSuffix(lifetime, "d") {
		return now.AddDate(0, 0, int(days)), nil
	}
	if duration, err := time.ParseDuration(lifetime); err == nil && duration > 0 {
		return now.Add(duration), nil
	}
	return time.Time{}, errors.New("invalid value for --expires: it takes a time such as 90d or 12h")
}

// askPassword reads the variable, else the terminal. With neither, there is no password.
func askPassword(p *cli.Process, prompt string) (string, error) {
	terminal, isFile := p.Stdin.(*os.File)
	if password := p.Getenv(passwordVariable); password != "" || !isFile || !term.IsTerminal(int(terminal.Fd())) {
		return password, nil
	}
	fmt.Fprint(p.Stderr, prompt)
	defer fmt.Fprintln(p.Stderr)
	password, err := term.ReadPassword(int(terminal.Fd()))
	return string(password), err
}

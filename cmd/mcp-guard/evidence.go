package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/evidence"
	"github.com/memsweep/memsweep/internal/printable"
)

// evidenceView writes something about the chosen jobs of a folder, and returns what it read of them.
type evidenceView func(out io.Writer, dir string, ids []string) ([]evidence.Job, error)

func newEvidenceCommand(p *cli.Process) *cobra.Command {
	var dir string
	member := func(use, short string, view evidenceView) *cobra.Command {
		return &cobra.Command{
			Use: use, Short: short, Args: cobra.MaximumNArgs(1),
			RunE: func(_ *cobra.Command, args []string) error { return showEvidence(p, dir, cmp.Or(args...), view) },
		}
	}
	group := newGroup("evidence", "List, replay and verify what the gateway recorded",
		member("list [JOB]", "List the jobs, oldest first", listJobs),
		member("replay [JOB]", "Print the events of a job, or of all", replayJobs),
		member("verify [JOB]", "Check that a job's bundle, or every one, was not edited or cut", verifyJobs))
	group.Long = group.Short + `.

JOB is an id, the start of one, or "last". Each command exits 1 if a bundle was edited or cut.`
	group.PersistentFlags().StringVar(&dir, "evidence", "", "the evidence `DIR` (default: memsweep/evidence in $XDG_STATE_HOME or ~/.local/state)")
	return group
}

func showEvidence(p *cli.Process, dir, job string, view evidenceView) (err error) {
	if dir == "" {
		if dir, err = evidence.DefaultDir(); err != nil {
			return err
		}
	}
	ids, err := evidence.List(dir)
	if err != nil {
		return err
	}
	if job == "last" {
		ids = ids[max(len(ids)-1, 0):]
	} else {
		ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, job) })
	}
	if len(ids) == 0 && job != "" {
		return fmt.Errorf("no such job in %s; see 'mcp-guard evidence list'", dir)
	}
	if len(ids) == 0 {
		return fmt.Errorf("there is no job in %s; name the gateway's folder with --evidence", dir)
	}
	out := bufio.NewWriter(p.Stdout)
	jobs, err := view(out, dir, ids)
	if err = cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	if slices.ContainsFunc(jobs, func(job evidence.Job) bool { return job.Damage != "" }) {
		return cli.ExitFound
	}
	return nil
}

// readJobs passes each job to done, after visit has had its events. A job that cannot be read
// does not hide the others.
func readJobs(dir string, ids []string, visit func(time.Time, evidence.Event), done func(evidence.Job)) (jobs []evidence.Job, first error) {
	for _, id := range ids {
		job, err := evidence.Read(dir, id, visit)
		if first = cmp.Or(first, err); err == nil {
			jobs = append(jobs, job)
			done(job)
		}
	}
	return jobs, first
}

func listJobs(out io.Writer, dir string, ids []string) ([]evidence.Job, error) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "JOB\tAGENT\tEVENTS\tSTATE")
	return readJobs(dir, ids, nil, func(job evidence.Job) {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", printable.String(job.ID), printable.String(cmp.Or(job.Agent, "-")), job.Events, jobState(job))
	})
}

func replayJobs(out io.Writer, dir string, ids []string) ([]evidence.Job, error) {
	return readJobs(dir, ids, func(at time.Time, event evidence.Event) {
		fmt.Fprintf(out, "%s  %s\n", at.UTC().Format(time.RFC3339), printable.String(event.String()))
	}, verdictPrinter(out))
}

func verifyJobs(out io.Writer, dir string, ids []string) ([]evidence.Job, error) {
	return readJobs(dir, ids, nil, verdictPrinter(out))
}

func verdictPrinter(out io.Writer) func(evidence.Job) {
	return func(job evidence.Job) {
		verdict := jobState(job)
		if job.Damage == "" {
			verdict = fmt.Sprintf("intact, %s, %d events, last hash %s", verdict, job.Events, job.Hash)
		}
		fmt.Fprintf(out, "%s: %s\n", printable.String(job.ID), verdict)
	}
}

func jobState(job evidence.Job) string {
	switch {
	case job.Damage != "":
		return "DAMAGED: " + job.Damage
	case job.Ended:
		return "ended"
	}
	return "not ended (running, or its gateway was killed)"
}

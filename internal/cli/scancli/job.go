package scancli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/policy"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/scanner"
	"github.com/memsweep/memsweep/sources"
)

// Job is one run of a scanning command. Set its fields, then call [Job.Run] once.
type Job struct {
	Inspector *inspect.Inspector
	Options   scanner.Options
	// Stateless is for import-check: no key is read or made, no fingerprint is written, having
	// nothing to check is no fault, and under GitHub Actions the default format is annotations.
	Stateless bool
	// Baseline is the path of a report, or empty.
	Baseline string

	process *cli.Process
	flags   *Flags
	policy  *policy.Policy
}

// Prepare turns the flags and the configuration into a job.
func (f *Flags) Prepare(p *cli.Process) (*Job, error) {
	// Failing on personal data without looking for it would always pass.
	f.PII = f.PII || f.FailOn == "pii"
	config, inspector, err := Configure(p, f.Config, f.PII)
	if err != nil {
		return nil, err
	}
	options := scanner.Options{Inspector: inspector, Exclude: f.Exclude}
	return &Job{Inspector: inspector, Options: options, process: p, flags: f, policy: config}, nil
}

// Run scans, writes every output, and returns the exit code as an error.
// The paths are the files and folders that the sources were given.
func (j *Job) Run(ctx context.Context, paths []string, all ...sources.Source) error {
	if j.Stateless && j.process.Getenv("GITHUB_ACTIONS") == "true" {
		j.flags.Format = cmp.Or(j.flags.Format, "github")
	}
	output, err := j.flags.Open(j.process, append([]string{j.policy.Path, j.Baseline}, paths...)...)
	if err != nil {
		return err
	}
	keyID, keyNote := j.chooseKey()
	baseline, err := j.loadBaseline(keyID, keyNote)
	if err != nil {
		return err
	}
	watcher := &watcher{output: output, readers: map[serverTable]*watchedSource{}}
	watcher.baseline, _ = os.Stat(j.Baseline)
	r, err := j.scan(ctx, watcher, all)
	if err != nil {
		return err
	}

	r.Tool, r.Version, r.KeyID = j.process.Name(), cli.Version(), keyID
	r.Config, r.PII = j.mask(j.policy.Path), j.flags.PII
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	for _, path := range paths {
		r.Inputs = append(r.Inputs, j.mask(path))
	}
	if keyNote != "" {
		r.Notes = slices.Insert(r.Notes, 0, report.Note{Text: j.mask(keyNote)})
	}
	if j.Options.List {
		return output.list(r)
	}
	if shard := j.Options.Shard; shard.Count > 0 {
		r.Shard = report.Shard{Index: shard.Index, Count: shard.Count, Scan: j.identify(paths, watcher.servers(), baseline)}
	}
	if baseline != nil {
		if err := r.Compare(baseline, j.mask(j.Baseline)); err != nil {
			return err
		}
	}
	return output.Deliver(ctx, r)
}

func (j *Job) mask(text string) report.Text { return report.Mask(j.Inspector, text) }

func (j *Job) chooseKey() (id, note string) {
	if j.Stateless || j.Options.List {
		// The fingerprints still group the copies of a value, but never leave the process.
		j.Options.Key = report.RandomKey()
		return "", ""
	}
	j.Options.Key, note = loadKey(j.process.Getenv)
	return j.Options.Key.ID(), note
}

func (j *Job) loadBaseline(keyID, keyNote string) (*report.Report, error) {
	if j.Baseline == "" || j.Options.List {
		return nil, nil
	}
	baseline, err := LoadReport(j.process, j.Baseline, j.Inspector)
	if err != nil {
		return nil, err
	}
	if err := baseline.CheckKey(keyID); err != nil {
		if keyNote != "" {
			j.process.Say("note: " + keyNote)
		}
		return nil, fmt.Errorf("cannot use the baseline %s: %w", j.Baseline, err)
	}
	return baseline, nil
}

func (j *Job) scan(ctx context.Context, watcher *watcher, all []sources.Source) (*report.Report, error) {
	if !j.flags.Quiet && isTerminal(j.process.Stderr) && j.process.Getenv("TERM") != "dumb" {
		bar := startProgress(j.process.Stderr)
		defer bar.stop()
		j.Options.Progress = bar.update
	}
	engine, err := scanner.New(j.Options)
	if err != nil {
		return nil, err
	}
	ctx, watcher.abort = context.WithCancelCause(ctx)
	defer watcher.abort(nil)
	watched := make([]sources.Source, len(all))
	for i, source := range all {
		watched[i] = &watchedSource{source, watcher}
	}
	// Any other error is in the report's coverage as well.
	r, _ := engine.Scan(ctx, watched...)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	met := func(c report.Coverage) bool { return c.Status != report.Skipped || c.OtherShard }
	if !j.Stateless && !slices.ContainsFunc(r.Coverage, met) {
		reason := j.mask("there is no table or text file to read; check the sources and filters with --list")
		r.Coverage = slices.Insert(r.Coverage, 0, report.Coverage{Status: report.Failed, Reason: reason})
	}
	return r, nil
}

// identify fingerprints all that the shards of one scan must agree on.
func (j *Job) identify(paths, servers []string, baseline *report.Report) report.Fingerprint {
	parts := []string{cli.Version(), j.policy.Digest, fmt.Sprint(j.flags.PII), j.flags.FailOn}
	for _, list := range [][]string{paths, servers, j.Options.Tables, j.Options.Columns, j.Options.Exclude} {
		parts = append(parts, fmt.Sprintf("%q", slices.Sorted(slices.Values(list))))
	}
	if baseline != nil {
		for _, f := range baseline.Findings {
			parts = append(parts, string(f.ID[:]))
		}
	}
	return j.Options.Key.Fingerprinter().Of(parts...)
}

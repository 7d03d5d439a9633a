package scanner

import (
	"context"
	"errors"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/sources"
)

// run is one scan: the [sources.Sink] of all its sources.
type run struct {
	*Options
	ctx    context.Context
	filter *filter
	seed   maphash.Seed
	// idle has a slot for each worker. A slot is nil until it is first used.
	idle chan *worker

	mu          sync.Mutex
	report      report.Report
	streams     []*stream
	detectors   map[*detectors.Rule]*report.Detector
	done, total int64
}

var (
	errStopped   = errors.New("the scan was stopped before it was done; run it again")
	errAbandoned = errors.New("the reader gave this up without a reason; please report it")
)

func newRun(ctx context.Context, options *Options) *run {
	r := &run{
		Options: options, ctx: ctx, filter: newFilter(options), seed: maphash.MakeSeed(),
		idle:      make(chan *worker, options.Workers),
		detectors: map[*detectors.Rule]*report.Detector{},
	}
	for range options.Workers {
		r.idle <- nil
	}
	return r
}

func (r *run) read(source sources.Source) {
	defer func() {
		if recover() != nil {
			r.Fail(&sources.Table{}, errPanic)
		}
	}()
	source.Read(r.ctx, r)
}

func (r *run) Workers() int { return r.Options.Workers }

func (r *run) Expect(bytes int64) { r.advance(0, bytes) }

func (r *run) advance(done, total int64) {
	if r.Progress == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done, r.total = r.done+done, r.total+total
	r.Progress(r.done, max(r.done, r.total))
}

func (r *run) Begin(table *sources.Table) sources.Stream {
	if reason := r.filter.leavesOut(table); reason != "" {
		r.skip(table, reason)
		return nil
	}
	s := newStream(r, table)
	switch {
	case s.scansNothing():
		r.skip(table, noColumnReason)
	case !r.Shard.owns(table):
		r.filter.leaveUnread(table)
		r.skip(table, "")
	case r.List:
		r.filter.leaveUnread(table)
		r.account(s.listing())
	default:
		r.mu.Lock()
		defer r.mu.Unlock()
		r.streams = append(r.streams, s)
		return s
	}
	return nil
}

// Excludes lets a source that walks folders leave one out without entering it.
func (r *run) Excludes(path string) bool {
	return r.filter.exclude.any(func(pattern string) bool { return r.filter.matchesPath(pattern, path) })
}

func (r *run) Skip(table *sources.Table, reason string) {
	r.filter.leavesOut(table) // A glob that names this table is no mistake.
	r.skip(table, reason)
}

func (r *run) skip(table *sources.Table, reason string) {
	entry := r.entry(table, report.Skipped, reason)
	if !r.Shard.owns(table) {
		entry.Reason, entry.OtherShard = r.mask("another shard reads it"), true
	}
	r.account(entry)
}

// Fail counts in every shard, because what failed may be a folder or a database that holds a part of each.
func (r *run) Fail(table *sources.Table, err error) {
	if reason := r.filter.leavesOut(table); reason == sources.ExcludedReason || reason != "" && table.Name != "" {
		r.skip(table, reason)
		return
	}
	r.account(r.entry(table, report.Failed, err.Error()))
}

func (r *run) Note(source, text string) {
	note := report.Note{Source: r.mask(source), Text: r.mask(text)}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Notes = append(r.report.Notes, note)
}

func (r *run) entry(table *sources.Table, status report.Status, reason string) report.Coverage {
	return report.Coverage{Source: r.mask(table.Source), Table: r.mask(table.Name), Status: status, Reason: r.mask(reason)}
}

func (r *run) account(entry report.Coverage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Coverage = append(r.report.Coverage, entry)
}

func (r *run) mask(text string) report.Text { return report.Mask(r.Inspector, text) }

func (r *run) detector(rule *detectors.Rule) *report.Detector {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.detectors[rule] == nil {
		r.detectors[rule] = report.NewDetector(r.Inspector, rule)
	}
	return r.detectors[rule]
}

func (r *run) finish() (*report.Report, error) {
	r.streams = slices.DeleteFunc(r.streams, func(s *stream) bool { return errors.Is(s.err, sources.ErrWithdrawn) })
	foldIndexes(r.streams)
	for _, s := range r.streams {
		r.report.Coverage = append(r.report.Coverage, s.coverage()...)
		for _, slab := range s.slabs {
			for i := range slab {
				if !slab[i].folded {
					r.report.Findings = append(r.report.Findings, &slab[i].Finding)
				}
			}
		}
	}
	var err error
	switch {
	case r.ctx.Err() != nil:
		err = r.ctx.Err()
		r.account(r.entry(&sources.Table{}, report.Failed, errStopped.Error()))
	// What a glob names may be in the part that failed, and the failure is the better message.
	case r.report.Complete():
		if err = r.filter.unmatched(); err != nil {
			entry := r.entry(&sources.Table{}, report.Failed, err.Error())
			r.account(entry)
			err = errors.New(entry.Reason.String())
		}
	}
	result := r.report
	result.Finish()
	return &result, err
}

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// trial is a command to time.
type trial struct {
	name string
	// prepare makes the command's input, and is called only if the trial is run.
	prepare func() command

	command
	samples []sample
}

type command struct {
	args []string
	// stdin names a file, or is empty.
	stdin string
	// bytes is the size of the text that the command works on.
	bytes int64
	// verify says what is missing from the command's output.
	verify func(output []byte) error
}

type sample struct {
	seconds, cpuSeconds, peakBytes float64
}

// comparison is one line of a table.
type comparison struct {
	ours, other *trial
	target      string
	judge       func(ours, other *trial) (figure string, met bool)
}

func (b *bench) report(title string, comparisons []comparison) {
	var trials []*trial
	for _, c := range comparisons {
		for _, t := range []*trial{c.ours, c.other} {
			if !slices.Contains(trials, t) {
				t.command, trials = t.prepare(), append(trials, t)
			}
		}
	}
	for _, t := range trials {
		log.Print("checking ", t.name)
		b.run(t.command)
		if err := t.verify(must(os.ReadFile(outputFile))); err != nil {
			log.Fatalf("%s: %v", t.name, err)
		}
	}
	for range b.runs {
		for _, t := range trials {
			t.samples = append(t.samples, b.run(t.command))
		}
	}
	fmt.Printf("\n## %s\n\n| Work | Input | Time | CPU | Peak memory | Against | Its time | Result | Target | Met |\n", title)
	fmt.Println("|---|--:|--:|--:|--:|---|--:|---|---|---|")
	for _, c := range comparisons {
		figure, met := c.judge(c.ours, c.other)
		ours := c.ours.summary()
		fmt.Printf("| %s | %s MB | %.3f s | %.3f s | %.0f MB | %s | %.3f s | %s | %s | %s |\n",
			c.ours.name, megabytes(c.ours.bytes), ours.seconds, ours.cpuSeconds, ours.peakBytes/1e6,
			c.other.name, c.other.summary().seconds, figure, c.target, map[bool]string{true: "yes", false: "**no**"}[met])
	}
}

// summary is the run of median time, with the highest peak of all runs.
func (t *trial) summary() sample {
	slices.SortFunc(t.samples, func(a, b sample) int { return cmp.Compare(a.seconds, b.seconds) })
	median := t.samples[len(t.samples)/2]
	for _, s := range t.samples {
		median.peakBytes = max(median.peakBytes, s.peakBytes)
	}
	return median
}

const outputFile = "output"

// run goes through a fresh stopwatch, because on Linux a child inherits its parent's peak memory.
func (b *bench) run(c command) (s sample) {
	var messages bytes.Buffer
	watch := exec.Command(b.self, append([]string{"stopwatch", cmp.Or(c.stdin, os.DevNull)}, c.args...)...)
	watch.Stderr = &messages
	figures, err := watch.Output()
	if err != nil {
		log.Fatalf("%s failed: %s", c.args[0], &messages)
	}
	must(fmt.Sscan(string(figures), &s.seconds, &s.cpuSeconds, &s.peakBytes))
	return s
}

// stopwatch runs a command on an input file, and prints its time, CPU time and peak memory.
func stopwatch(args []string) {
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = must(os.Open(args[0])), must(os.Create(outputFile)), os.Stderr
	start := time.Now()
	err := cmd.Run()
	elapsed, state := time.Since(start), cmd.ProcessState
	if state.ExitCode() != 1 { // That only says that something was found.
		check(err)
	}
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Println(elapsed.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peak)
}

// holds verifies that an output has a marker at least so many times.
func holds(marker string, times int) func([]byte) error {
	return func(output []byte) error {
		if got := bytes.Count(output, []byte(marker)); got < times {
			return fmt.Errorf("the output has %q %d times, want at least %d", marker, got, times)
		}
		return nil
	}
}

func megabytes(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.3f", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.0f", float64(bytes)/1e6)
}

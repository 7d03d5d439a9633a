package evidence

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Event is one entry of a bundle. It must hold no real value: callers mask every string first.
type Event interface {
	// Type is the event's name in a bundle.
	Type() string
	// String describes the event in a line for people.
	String() string
}

// JobStart opens a bundle.
type JobStart struct {
	// Version is the bundle's format. [Store.Start] fills it in.
	Version int    `json:"version"`
	Agent   string `json:"agent"`
	// Policy is the digest of the policy in force, or empty for the default.
	Policy string `json:"policy"`
}

// Redaction records what was masked in a call's result and restored into its arguments.
type Redaction struct {
	Tool string `json:"tool"`
	// Counts has the placeholders by kind, and Secrets the markers by detector.
	Counts   map[string]int `json:"counts"`
	Secrets  map[string]int `json:"secrets,omitempty"`
	Restored int            `json:"restored"`
}

// Rejection records a call that was refused.
type Rejection struct {
	Tool     string `json:"tool"`
	Field    string `json:"field,omitempty"`
	Detector string `json:"detector,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// Result records what the model was given.
type Result struct {
	Tool    string `json:"tool"`
	IsError bool   `json:"isError,omitzero"`
	// Text is as masked. It is empty for a tool outside the context guard.
	Text string `json:"text,omitempty"`
}

// jobEnd closes a bundle.
type jobEnd struct{}

// unknown is an event that a later release wrote.
type unknown struct{ name string }

// Type implements [Event].
func (JobStart) Type() string { return "job.start" }

// Type implements [Event].
func (Redaction) Type() string { return "redaction" }

// Type implements [Event].
func (Rejection) Type() string { return "rejection" }

// Type implements [Event].
func (Result) Type() string { return "tool.result" }

func (jobEnd) Type() string    { return "job.end" }
func (u unknown) Type() string { return u.name }

func (e JobStart) String() string {
	line := "job started"
	if e.Agent != "" {
		line += " for agent " + e.Agent
	}
	if e.Policy == "" {
		return line + " with the default policy"
	}
	return line + " with policy sha256:" + e.Policy
}

func (e Redaction) String() string {
	var lines []string
	if len(e.Counts) > 0 || e.Restored > 0 || len(e.Secrets) == 0 {
		line := fmt.Sprintf("context guard on %s: %s masked", e.Tool, tally(e.Counts))
		if e.Restored > 0 {
			line += fmt.Sprintf(", %d value(s) restored into arguments", e.Restored)
		}
		lines = append(lines, line)
	}
	if len(e.Secrets) > 0 {
		lines = append(lines, fmt.Sprintf("content guard on %s: %s hidden", e.Tool, tally(e.Secrets)))
	}
	return strings.Join(lines, "; ")
}

func (e Rejection) String() string {
	if e.Detector == "" {
		return fmt.Sprintf("call to %s refused: %s", e.Tool, e.Reason)
	}
	return fmt.Sprintf("content guard on %s: rejected, %s in %s", e.Tool, e.Detector, e.Field)
}

func (e Result) String() string {
	outcome := "result of "
	if e.IsError {
		outcome = "error from "
	}
	if e.Text == "" {
		return outcome + e.Tool + " (no text recorded)"
	}
	return outcome + e.Tool + ": " + e.Text
}

func (jobEnd) String() string    { return "job ended" }
func (u unknown) String() string { return u.name + " (an event of a newer release)" }

func tally(counts map[string]int) string {
	if len(counts) == 0 {
		return "nothing"
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, strconv.Itoa(counts[kind])+" "+strings.ToLower(kind))
	}
	return strings.Join(parts, ", ")
}

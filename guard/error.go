package guard

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// Code is the code of every [Error]. It tells the caller to rewrite its input, not to retry it.
const Code = "validation_failed"

// The message of an [Error] starts with one of these.
const (
	// SecretPrefix is for a credential, or the marker of one.
	SecretPrefix = "secret_content_rejected:"
	// UncheckedPrefix is for input that could not be checked.
	UncheckedPrefix = "content_not_checked:"
)

// Error is a rejection. No part of it holds a secret.
type Error struct {
	Code    string
	Message string
	// Field is the path of the value, as in "source.notes[2]".
	Field string
	// Detector names the format that was found. It is empty if the input could not be checked.
	Detector string
}

func (e *Error) Error() string { return e.Message }

// Body returns the text of the tool error: {"error":{"code":…,"message":…}}.
func (e *Error) Body() []byte {
	// Quoting fails only on invalid UTF-8, which it has replaced by then.
	body, _ := jsontext.AppendQuote([]byte(`{"error":{"code":`), e.Code)
	body, _ = jsontext.AppendQuote(append(body, `,"message":`...), e.Message)
	return append(body, "}}"...)
}

func secretError(field, detector, sample string) *Error {
	const advice = "Say where the credential is kept, not what it is, and send the text again."
	return newError(SecretPrefix, field, detector, fmt.Sprintf("contains what looks like a secret (%s, %q). %s", detector, sample, advice))
}

func markerError(field string) *Error {
	const advice = "Writing it would overwrite the real value, so leave that part out of the call."
	return newError(SecretPrefix, field, MarkerDetector, fmt.Sprintf("contains the marker of a hidden secret (%s). %s", MarkerDetector, advice))
}

func uncheckedError(field string, cause error) *Error {
	return newError(UncheckedPrefix, field, "", fmt.Sprintf("could not be checked for secrets (%v). Send it in a simpler form.", cause))
}

func newError(prefix, field, detector, finding string) *Error {
	return &Error{Code: Code, Message: prefix + " " + cmp.Or(field, "the input") + " " + finding, Field: field, Detector: detector}
}

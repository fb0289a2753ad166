// Package fault sorts errors into the kinds that decide the exit status, and spells values for their messages.
//
// Code that finds a fault makes its error with [Usage], [Data], [Duplicate] or [Found], and puts the user's
// values into the message through [Quote], [List] or [Argument]. Callers may wrap the error.
// When the program ends, [KindOf] gives the exit status. The package has no state.
package fault

import (
	"errors"
	"fmt"
)

// Kind is the exit status that an error leads to.
type Kind int

// The kinds. An error that was not made by this package is of KindSystem.
const (
	KindFound Kind = 1 + iota
	KindUsage
	KindData
	KindDuplicate
	KindSystem
)

type kindError struct {
	kind    Kind
	message string
}

func (e *kindError) Error() string { return e.message }

// Found reports a finding that the user asked to be treated as a failure.
func Found(message string) error { return &kindError{kind: KindFound, message: message} }

// Usage reports a wrong command line.
func Usage(message string) error { return &kindError{kind: KindUsage, message: message} }

// InFlag returns the usage error for a flag's value. err follows the flag and its value in the message,
// as in "must be a positive whole number of rows".
func InFlag(flag, value string, err error) error {
	return fmt.Errorf("%w %w", Usage(flag+" "+Quote(value)), err)
}

// Data reports input that is wrong, ambiguous or past a limit.
func Data(message string) error { return &kindError{kind: KindData, message: message} }

// Duplicate reports two rows of one series with the same time.
func Duplicate(message string) error { return &kindError{kind: KindDuplicate, message: message} }

// KindOf returns the kind of err, or of the first error with a kind that it wraps.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*kindError](err); ok {
		return e.kind
	}
	return KindSystem
}

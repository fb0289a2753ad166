package parquet

import (
	"errors"
	"fmt"

	"tsthin/internal/fault"
)

var (
	errEncrypted = errors.New("it is encrypted")
	errTooFew    = errors.New("it is damaged: it holds fewer values than it says")
	errSnappy    = errors.New("its snappy data is damaged")
)

// ioError marks a failure to read, as opposed to a fault in what was read.
type ioError struct{ error }

// explain turns err into a data error of the form "what: err". For an ioError, it returns the underlying error instead.
func explain(err error, what string) error {
	if failure, ok := errors.AsType[ioError](err); ok {
		return failure.error
	}
	return fault.Data(what + ": " + err.Error())
}

// catchPanic turns the panics that damaged input causes in the decoders into errors.
func catchPanic(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it cannot be decoded (%v)", cause)
		}
	}()
	return decode()
}

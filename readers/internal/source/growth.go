package source

import "errors"

// ErrGrew means that a record which was read as the file's last has since got more bytes.
var ErrGrew = errors.New("the file grew")

// Verify fails if the file is no longer the one that was read. It must not run beside a reading.
func (s *Source) Verify() error {
	if s.pipe != nil {
		return nil
	}
	isLonger, err := s.version.Verify()
	if isLonger && s.tookUnended.Swap(false) {
		return ErrGrew
	}
	return err
}

// hasGrown reports whether the file is longer than when it was found.
func (s *Source) hasGrown() bool { return s.pipe == nil && s.version.HasGrown() }

// TakesUnended reports whether a last record with no line end counts as whole. If the file has grown since it was found,
// the record was still being written, and does not count. If the file grows only after this call, Verify returns ErrGrew.
func (s *Source) TakesUnended() bool {
	takes := !s.hasGrown()
	s.tookUnended.Store(takes)
	return takes
}

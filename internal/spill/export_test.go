package spill

// Used returns what a store's logs take in memory, by its own count.
func (s *Store) Used() int64 { return s.used }

// Spilled returns the size of a store's file.
func (s *Store) Spilled() int64 { return s.disk.file.size }

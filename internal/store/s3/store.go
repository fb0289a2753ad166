package s3

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"net/http"

	"tsthin/internal/fsys"
	"tsthin/internal/spill"
	"tsthin/internal/store"
)

// maxRequests is how many requests may run at once for one purpose.
const maxRequests = 128

// Store implements store.Store.
type Store struct {
	// ctx ends on a signal, which stops reading and uploading. A commit and a clean-up go on, since they must not stop halfway.
	ctx         context.Context
	client      *client
	concurrency int
	cache       *cache
	sendLimiter *sendLimiter
}

// New returns a store whose buffers count against a budget. It reads the AWS settings only at its first request.
func New(ctx context.Context, budget *spill.Budget, isAnonymous bool) *Store {
	// Each request takes a descriptor, and reading and writing may both be at work.
	concurrency := max(min(maxRequests, fsys.MaxOpenFiles()/8), 2)
	return &Store{
		ctx:         ctx,
		client:      newClient(ctx, isAnonymous),
		concurrency: concurrency,
		cache:       newCache(budget, newFetchers(ctx, concurrency)),
		sendLimiter: newSendLimiter(budget, concurrency),
	}
}

// Concurrency implements store.Store.
func (s *Store) Concurrency(string) int { return s.concurrency }

// Stat implements store.Store.
func (s *Store) Stat(path string) (fs.FileInfo, error) {
	return stat(path, s.head, func(folder location) (bool, error) { return s.client.holdsAny(s.ctx, folder) })
}

func (s *Store) head(loc location) (*info, error) { return s.client.head(s.ctx, loc) }

// peek is head for an object that will be read. The same request fetches its first bytes, which saves a round trip.
func (s *Store) peek(loc location) (*info, error) {
	// These sizes cover the first read of a text file, and of a file that is read at random, such as Parquet.
	const textStartSize, magicNumberSize = 128 << 10, 1 << 10
	var start bytes.Buffer
	d := download{from: loc, remaining: store.Span{End: textStartSize}, out: &start}
	if store.LikelyAccess(loc.key) == store.Random {
		d.remaining.End = magicNumberSize
	}
	err := s.client.download(s.ctx, &d)
	if isEmpty := failureOf(err).status == http.StatusRequestedRangeNotSatisfiable; isEmpty {
		return s.head(loc)
	}
	if err != nil {
		return nil, err
	}
	s.cache.offer(s.cache.objectOf(s, d.version), bytes.Clone(start.Bytes()))
	return d.version, nil
}

// Ancestors implements store.Store. A folder is only a prefix, so no request is needed.
func (s *Store) Ancestors(path string) []fs.FileInfo {
	var folders []fs.FileInfo
	for store.Dir(path) != path {
		path = store.Dir(path)
		folders = append(folders, folderInfo(parseLocation(path)))
	}
	return folders
}

// Copy implements store.Store.
func (s *Store) Copy(out io.Writer, path string) (int64, error) {
	d := download{from: parseLocation(path), out: out}
	err := s.client.download(s.ctx, &d)
	return d.remaining.Start, err
}

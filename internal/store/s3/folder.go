package s3

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"tsthin/internal/store"
)

// folder implements store.Folder.
type folder struct {
	// ctx is the lease's term. It outlasts a signal, since a commit or a clean-up must not stop halfway.
	ctx        context.Context
	store      *Store
	root       location
	lease      *lease
	storing    *errgroup.Group // sends the last bytes of the finished files
	storingCtx context.Context // ends when storing a file has failed
}

// Claim implements store.Store.
func (s *Store) Claim(path string) (store.Folder, error) {
	loc := parseLocation(path)
	if !loc.isFolder() {
		if _, err := s.head(loc); err == nil {
			return nil, store.ErrIsFile
		}
	}
	lease, err := takeLease(s.ctx, s.client, loc.asFolder().withSuffix(store.LockName))
	if err != nil {
		return nil, err
	}
	f := &folder{ctx: lease.term, store: s, root: loc.asFolder(), lease: lease}
	f.storing, f.storingCtx = errgroup.WithContext(f.ctx)
	f.abortStaleUploads()
	return f, nil
}

// abortStaleUploads aborts what earlier runs have left unfinished in their hidden folders.
func (f *folder) abortStaleUploads() {
	hidden := f.root.withSuffix(".tsthin-")
	listPrefix := hidden
	if f.lease.tookOver {
		// MinIO lists the uploads of one key or of the whole bucket, but not those of a prefix.
		// After a killed run there may well be stale uploads, so it is worth listing the whole bucket.
		listPrefix.key = ""
	}
	f.store.client.abortUploads(f.ctx, listPrefix, func(key, _ string) bool { return strings.HasPrefix(key, hidden.key) })
}

func (f *folder) Has(path string) (bool, error) {
	_, err := f.store.client.head(f.ctx, f.root.withSuffix(path))
	return store.IsThere(err)
}

func (f *folder) Root() string { return f.root.String() }

// Create fails if storing an earlier file has failed, so that a run does not go on for long in vain.
func (f *folder) Create(path string) (store.NewFile, error) {
	file := &newFile{upload: upload{store: f.store, to: f.root.withSuffix(path), claim: f.ctx}, folder: f}
	return file, context.Cause(f.storingCtx)
}

// newFile implements store.NewFile.
type newFile struct {
	upload
	folder *folder
}

func (n *newFile) Finish()  { n.folder.storing.Go(n.prepareFinish(n.folder.ctx)) }
func (n *newFile) Abandon() { n.abort() }

func (f *folder) Flush() error {
	err := f.storing.Wait()
	f.storing, f.storingCtx = errgroup.WithContext(f.ctx)
	return err
}

func (f *folder) Move(from, to string) error {
	err := f.store.copy(f.ctx, f.root.withSuffix(from), f.root.withSuffix(to))
	if failureOf(err).wasRefused() {
		return err
	}
	if err == nil {
		err = f.Remove(from)
	}
	if err != nil {
		return store.Unsettled{Cause: err}
	}
	return nil
}

// Sync has nothing to do, since a change is durable once the service has confirmed it.
func (*folder) Sync([]string) error { return nil }

// Tidy has nothing to do, since a folder is gone with its last key.
func (*folder) Tidy() error { return nil }

func (f *folder) Remove(path string) error {
	return f.store.client.remove(f.ctx, f.root.withSuffix(path))
}

func (f *folder) RemoveAll(path string) error {
	var paths []string
	err := f.store.client.list(f.ctx, f.root.withSuffix(path+"/"), allKeys, func(object *info) {
		paths = append(paths, strings.TrimPrefix(object.loc.key, f.root.key))
	})
	if err != nil {
		return err
	}
	return store.ForEach(len(paths), f.store.concurrency, func(i int) error { return f.Remove(paths[i]) })
}

func (f *folder) Release(bool) { f.lease.release() }

func (c *client) remove(ctx context.Context, loc location) error {
	err := c.do(ctx, "remove", loc, func(api *sdk.Client) error {
		_, err := api.DeleteObject(ctx, &sdk.DeleteObjectInput{Bucket: &loc.bucket, Key: &loc.key})
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

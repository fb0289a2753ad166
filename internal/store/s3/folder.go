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
	ctx     context.Context
	store   *Store
	root    location
	lease   *lease
	storing *errgroup.Group // sends the ends of the finished files
	failed  context.Context // ends when one of those has failed
}

// Claim implements store.Store.
func (s *Store) Claim(path string) (store.Folder, error) {
	at := locate(path)
	if !at.isFolder() {
		if _, err := s.head(at); err == nil {
			return nil, store.ErrIsFile
		}
	}
	lease, err := takeLease(s.ctx, s.client, at.asFolder().plus(store.LockName))
	if err != nil {
		return nil, err
	}
	f := &folder{ctx: lease.term, store: s, root: at.asFolder(), lease: lease}
	f.storing, f.failed = errgroup.WithContext(f.ctx)
	f.abortStaleUploads()
	return f, nil
}

// abortStaleUploads aborts what earlier runs have left unfinished in their hidden folders.
func (f *folder) abortStaleUploads() {
	hidden := f.root.plus(".tsthin-")
	listed := hidden
	if f.lease.tookOver {
		// MinIO lists the uploads of one key or of the whole bucket, but not those of a prefix. After a kill, that is worth it.
		listed.key = ""
	}
	f.store.client.abortUploads(f.ctx, listed, func(key, _ string) bool { return strings.HasPrefix(key, hidden.key) })
}

func (f *folder) Has(path string) (bool, error) {
	_, err := f.store.client.head(f.ctx, f.root.plus(path))
	return store.IsThere(err)
}

func (f *folder) Root() string { return f.root.String() }

// Create fails once an earlier file has, so that a run does not go on for long in vain.
func (f *folder) Create(path string) (store.NewFile, error) {
	file := &newFile{upload: upload{store: f.store, to: f.root.plus(path), claim: f.ctx}, folder: f}
	return file, context.Cause(f.failed)
}

// newFile implements store.NewFile.
type newFile struct {
	upload
	folder *folder
}

func (n *newFile) Finish()  { n.folder.storing.Go(n.end(n.folder.ctx)) }
func (n *newFile) Abandon() { n.abort() }

func (f *folder) Flush() error {
	err := f.storing.Wait()
	f.storing, f.failed = errgroup.WithContext(f.ctx)
	return err
}

func (f *folder) Move(from, to string) error {
	err := f.store.copy(f.ctx, f.root.plus(from), f.root.plus(to))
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

// Sync has nothing to do, since the service has stored what it has confirmed.
func (*folder) Sync([]string) error { return nil }

// Tidy has nothing to do, since a folder is gone with its last key.
func (*folder) Tidy() error { return nil }

func (f *folder) Remove(path string) error {
	return f.store.client.remove(f.ctx, f.root.plus(path))
}

func (f *folder) RemoveAll(path string) error {
	var paths []string
	err := f.store.client.list(f.ctx, f.root.plus(path+"/"), allKeys, func(object *info) {
		paths = append(paths, strings.TrimPrefix(object.at.key, f.root.key))
	})
	if err != nil {
		return err
	}
	return store.ForEach(len(paths), f.store.concurrency, func(i int) error { return f.Remove(paths[i]) })
}

func (f *folder) Release(bool) { f.lease.release() }

func (c *client) remove(ctx context.Context, at location) error {
	err := c.do(ctx, "remove", at, func(api *sdk.Client) error {
		_, err := api.DeleteObject(ctx, &sdk.DeleteObjectInput{Bucket: &at.bucket, Key: &at.key})
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

package s3

import (
	"context"

	"tsthin/internal/fsys"
	"tsthin/internal/store"
)

// draft implements store.Draft.
type draft struct{ upload upload }

// Replace implements store.Store.
func (s *Store) Replace(path string) (store.Draft, error) {
	return &draft{upload: upload{store: s, to: parseLocation(path), claim: context.Background()}}, nil
}

func (d *draft) Write(data []byte) (int, error) {
	n, err := d.upload.Write(data)
	return n, fsys.CannotWrite(d.upload.to.String(), err)
}

func (d *draft) Empty() error {
	d.upload.abort()
	return nil
}

func (d *draft) Commit() error {
	s := d.upload.store
	if err := context.Cause(s.ctx); err != nil {
		return err
	}
	ctx, cancel := withGrace(s.ctx)
	defer cancel()
	finish := d.upload.prepareFinish(ctx)
	if err := finish(); err != nil {
		return fsys.CannotWrite(d.upload.to.String(), err)
	}
	// Any other upload to this key belongs to a killed run, or to a run that this one has overtaken.
	s.client.abortUploadsOf(s.ctx, d.upload.to, nil)
	return nil
}

func (d *draft) Abort() { d.upload.abort() }

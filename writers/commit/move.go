package commit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"tsthin/internal/fsys"
	"tsthin/internal/manifest"
	"tsthin/internal/store"
	"tsthin/writers/internal/parts"
)

// Commit carries out the plan that decide returns. Chunks that the plan keeps are not touched.
// decide is called once the staged chunks are on disk, and may use Stored and Staged.
func (f *Folder) Commit(decide func() (parts.Plan, error)) error {
	if err := f.claimed.Flush(); err != nil {
		return fsys.CannotWrite(f.name, err)
	}
	// The claim keeps out other runs, but other programs may have changed the folder since it was opened.
	found, err := f.takeInventory()
	if err != nil {
		return err
	}
	f.found = found
	plan, err := decide()
	if err != nil {
		return err
	}
	t := transaction{folder: f}
	if err := t.apply(plan); err != nil {
		if isRestored := t.undo(); !isRestored {
			f.keepsStage = true
			return fmt.Errorf("%w; it may be half written, which running the command again mends", fsys.CannotWrite(f.name, err))
		}
		// A folder that a killed run left without a manifest still needs a journal.
		if !found.isTorn() {
			f.removeJournal()
		}
		return fsys.CannotWrite(f.name, err)
	}
	f.removeJournal()
	f.isCommitted = true
	return nil
}

// removeJournal ignores a failure, since a journal beside a manifest means nothing.
func (f *Folder) removeJournal() { _ = f.claimed.Remove(manifest.JournalName) }

// transaction is the moves of one commit, which it can undo.
type transaction struct {
	folder *Folder
	steps  [][]move // the steps that have begun. The moves of one step may run in parallel.
}

// move is the renaming of one file. Its paths are relative to the folder.
type move struct {
	from, to    string
	isDone      bool
	isUnsettled bool // it has failed, and may have left the file at either path or at both
}

// apply is the commit protocol. Each step is safely stored before the next begins, so that after a crash
// the folder has either a manifest with its chunks, or a journal that names all chunks that may be there.
func (t *transaction) apply(plan parts.Plan) error {
	f := t.folder
	newJournal := inStage("journal")
	newManifest := inStage("manifest")
	if err := f.writeSafely(newJournal, parts.Journal(plan.Result, plan.Outgoing)); err != nil {
		return err
	}
	if err := f.writeSafely(newManifest, plan.Result); err != nil {
		return err
	}
	// This move is never undone, because it may replace the journal of a killed run.
	if err := f.claimed.Move(newJournal, manifest.JournalName); err != nil {
		return err
	}
	if err := f.claimed.Sync([]string{manifest.JournalName}); err != nil {
		return err
	}
	if f.found.hasManifest {
		if err := t.step([]move{{from: manifest.Name, to: inStage("old manifest")}}, []string{manifest.Name}); err != nil {
			return err
		}
	}
	if err := t.moveOut(plan.Outgoing); err != nil {
		return err
	}
	if err := t.moveIn(plan.Incoming); err != nil {
		return err
	}
	return t.step([]move{{from: newManifest, to: manifest.Name}}, []string{manifest.Name})
}

// writeSafely writes a manifest or a journal, and waits until it is stored.
func (f *Folder) writeSafely(relative string, m manifest.Manifest) error {
	file, err := f.claimed.Create(relative)
	if err != nil {
		return err
	}
	if _, err := file.Write(m.Encode()); err != nil {
		file.Abandon()
		return err
	}
	file.Finish()
	return f.claimed.Flush()
}

// moveOut moves old chunks into the stage, from where they can still be restored.
func (t *transaction) moveOut(outgoing []string) error {
	moves := make([]move, len(outgoing))
	for i, relative := range outgoing {
		moves[i] = move{from: relative, to: inStage("old" + strconv.Itoa(i))}
	}
	if err := t.step(moves, outgoing); err != nil {
		return err
	}
	// Empty folders are removed too. On a file system that ignores case, an old k=A would otherwise take the chunks of k=a.
	return t.folder.claimed.Tidy()
}

// moveIn moves the staged chunks with these numbers to their places.
func (t *transaction) moveIn(numbers []int) error {
	moves := make([]move, len(numbers))
	incoming := make([]string, len(numbers))
	for i, number := range numbers {
		incoming[i] = t.folder.staged[number].Path
		moves[i] = move{from: stagedChunk(number), to: incoming[i]}
	}
	return t.step(moves, incoming)
}

// step makes some moves, and syncs them so that they survive a power cut. visible lists their paths outside the stage.
func (t *transaction) step(moves []move, visible []string) error {
	claimed := t.folder.claimed
	t.steps = append(t.steps, moves)
	err := t.forEach(moves, func(m *move) error {
		err := claimed.Move(m.from, m.to)
		m.isDone = err == nil
		m.isUnsettled = errors.As(err, new(store.Unsettled))
		return err
	})
	if err != nil {
		return err
	}
	return claimed.Sync(visible)
}

func (t *transaction) forEach(moves []move, visit func(*move) error) error {
	concurrency := t.folder.files.Concurrency(t.folder.name)
	return store.ForEach(len(moves), concurrency, func(i int) error { return visit(&moves[i]) })
}

// undo reverses the moves, and reports whether it could reverse all of them.
func (t *transaction) undo() bool {
	for _, moves := range slices.Backward(t.steps) {
		if err := t.forEach(moves, t.reverse); err != nil {
			return false
		}
	}
	_ = t.folder.claimed.Tidy() // An empty folder does no harm.
	return true
}

// reverse undoes one move. After an unsettled move, it has to look where the file is.
func (t *transaction) reverse(m *move) error {
	f := t.folder
	if m.isDone {
		return f.claimed.Move(m.to, m.from)
	}
	if !m.isUnsettled {
		return nil
	}
	isAtSource, err := f.claimed.Has(m.from)
	switch {
	case err != nil:
		return err
	case isAtSource:
		return f.claimed.Remove(m.to)
	}
	return f.claimed.Move(m.to, m.from)
}

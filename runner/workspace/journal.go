package workspace

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/google/renameio/v2"
)

func (v *vault) journalPath(p plan) string { return v.path(journalsDir, fileName(p.Key)) }

// writeJournal uses gob, which unlike JSON keeps paths that are not UTF-8.
func (v *vault) writeJournal(p plan) error {
	var data bytes.Buffer
	if err := errors.Join(v.create(), gob.NewEncoder(&data).Encode(p)); err != nil {
		return err
	}
	return renameio.WriteFile(v.journalPath(p), data.Bytes(), 0o600, renameio.WithTempDir(v.path(tempDir)))
}

func (v *vault) dropJournal(p plan) error { return os.Remove(v.journalPath(p)) }

// Recover settles the restores that a crash cut short, and returns the journal keys of those
// that ended up applied. Each is completed, or rolled back if that is no longer possible.
// Call it at start, before any other use of the store. The keys are valid even with an error.
func (s *Store) Recover() (applied []string, err error) {
	vaults, err := s.allVaults()
	for _, v := range vaults {
		journals, listErr := namesIn(v.path(journalsDir))
		err = errors.Join(err, listErr, os.RemoveAll(v.path(tempDir)))
		for _, name := range journals {
			p, done, settleErr := s.settle(v, name)
			if done {
				applied = append(applied, p.Key)
			}
			if settleErr != nil {
				err = errors.Join(err, fmt.Errorf("finish an interrupted undo in %q: %w", p.Root, settleErr))
			}
		}
	}
	return applied, err
}

func (s *Store) settle(v *vault, journal string) (p plan, applied bool, err error) {
	data, err := os.ReadFile(v.path(journalsDir, journal))
	if err != nil {
		return p, false, err
	}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&p); err != nil {
		return p, false, err
	}
	if _, err := os.Stat(p.Root); errors.Is(err, fs.ErrNotExist) {
		return p, false, v.dropJournal(p)
	}
	w := &Workspace{root: p.Root, limits: s.limits, vault: v}
	if applied = w.carryOut(p) == nil; !applied {
		if err := w.takeBack(p); err != nil {
			return p, false, err
		}
	}
	return p, applied, v.dropJournal(p)
}

package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// Told is a file's content before and after, as another program tells of it. Empty content may also stand for no file.
type Told struct{ Path, Old, New string }

// Account is what was told, as changes.
type Account struct {
	From, To Snapshot // they hold the told content alone
	Changes  []Change
	// Doubtful has the paths of which it is not known exactly what an undo would have to write.
	Doubtful map[string]bool
}

// Inside gives a path, absolute or from the root, as one of the workspace. It reports false for one that leads elsewhere.
func (w *Workspace) Inside(path string) (string, bool) {
	if !filepath.IsAbs(path) {
		path = w.abs(path)
	}
	path = realPath(path)
	if strings.HasPrefix(path+"/", w.dataDir+"/") && !strings.HasPrefix(w.root, w.dataDir+"/") {
		return "", false
	}
	return w.relative(path)
}

// Take keeps told content until owner is forgotten. Each path must come from Inside, and be given once.
// Of the disk it uses only permissions, and whether a file that is told to be empty is there.
func (w *Workspace) Take(ctx context.Context, owner string, files []Told) (Account, error) {
	defer w.vault.use()()
	account := Account{Doubtful: map[string]bool{}}
	if err := w.vault.create(); err != nil {
		return account, err
	}
	var sides [2]entries
	var changes []Change
	for i, file := range files {
		now, _ := w.sideOnDisk(file.Path, Side{}, Side{})
		isFile := now.exists() && now.Mode != modeSymlink
		emptied := file.New == "" && file.Old != "" && isFile && now.Size == 0
		// Text that was no UTF-8 has come with replacement characters.
		account.Doubtful[file.Path] = file.Old == "" || file.New == "" && !emptied || !isFile || strings.ContainsRune(file.Old, utf8.RuneError)
		var told [2]entry
		for side, content := range []string{file.Old, file.New} {
			if content == "" && (side == 0 || !emptied) {
				continue
			}
			id, err := w.vault.put([]byte(content))
			if err != nil {
				return account, err
			}
			told[side] = entry{name: fmt.Sprintf("%08d", i), kind: kindFile, perm: 0o644, size: int64(len(content)), id: id}
			if isFile {
				told[side].perm = uint16(now.Perm)
			}
			sides[side] = append(sides[side], told[side])
		}
		if told[0] != told[1] {
			changes = append(changes, Change{Path: file.Path, Old: sideOf(told[0]), New: sideOf(told[1])})
		}
	}
	from, errFrom := w.vault.putEntries(sides[0])
	to, errTo := w.vault.putEntries(sides[1])
	account.From, account.To = Snapshot{ID: from.String()}, Snapshot{ID: to.String()}
	err := errors.Join(errFrom, errTo, w.vault.claim(owner, account.From, account.To))
	if err == nil {
		account.Changes, err = w.vault.describe(ctx, changes, nil)
	}
	return account, err
}

package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// copyBorrowed brings into the vault each side that a snapshot left with the user's
// repository. A side which that no longer has becomes unknown.
func (v *vault) copyBorrowed(ctx context.Context, changes []Change) error {
	var missing []string
	eachBlob(changes, func(_ *Change, side *Side, id objectID) {
		if !v.has(id) {
			missing = append(missing, side.Blob)
		}
	})
	if len(missing) == 0 {
		return nil
	}
	lenders, err := v.list(lendersFile)
	if err != nil {
		return err
	}
	g := v.git(lenders...)
	g.stdin = strings.NewReader(strings.Join(missing, "\n") + "\n")
	r, w := io.Pipe()
	go func() { w.CloseWithError(g.stream(ctx, w, "cat-file", "--batch")) }()
	defer r.Close()
	if err := v.putBatch(bufio.NewReader(r)); err != nil {
		return err
	}
	eachBlob(changes, func(c *Change, side *Side, id objectID) {
		if !v.has(id) {
			side.Blob, side.Unknown = "", true
			c.Note = "its content was removed from the repository before it could be copied"
			v.last.Store(nil) // other files may have lost theirs too, so read them all again
		}
	})
	return nil
}

func eachBlob(changes []Change, visit func(*Change, *Side, objectID)) {
	for i := range changes {
		for _, side := range []*Side{&changes[i].Old, &changes[i].New} {
			if id, err := parseID(side.Blob); err == nil {
				visit(&changes[i], side, id)
			}
		}
	}
}

// putBatch stores the output of "git cat-file --batch".
func (v *vault) putBatch(r *bufio.Reader) error {
	for {
		header, err := r.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		fields := strings.Fields(header)
		if len(fields) != 3 {
			continue // "<id> missing"
		}
		size, err := strconv.ParseInt(fields[2], 10, 64)
		if err != nil || size > defaultLimits().fileBytes {
			return fmt.Errorf("git cat-file: unexpected answer %q", header)
		}
		data := make([]byte, size+1)
		if _, err := io.ReadFull(r, data); err != nil {
			return err
		}
		if _, err := v.put(data[:size]); err != nil {
			return err
		}
	}
}

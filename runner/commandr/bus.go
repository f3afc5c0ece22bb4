package commandr

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	busFolder, claimedFolder, approvalsFolder = ".agents", "claimed", "approvals"

	maxPackets = 10_000
	maxRead    = 16 << 10
)

// ErrUnclaimed says that no claimed packet has a task's id.
var ErrUnclaimed = errors.New("no packet in .agents/claimed has this task's id")

// Bus is the bus of the main checkout at this path.
type Bus string

// TokenPath is where a task's token lies, from the main checkout.
func TokenPath(task string) string { return filepath.Join(busFolder, approvalsFolder, tokenName(task)) }

func tokenName(task string) string { return task + ".approved" }

// CheckClaimed refuses a task that is unsafe or not claimed.
func (b Bus) CheckClaimed(task string) error {
	if err := CheckTask(task); err != nil {
		return err
	}
	claimed, err := b.open(busFolder, claimedFolder)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrUnclaimed
	} else if err != nil {
		return err
	}
	defer claimed.Close()
	names, err := claimed.Readdirnames(maxPackets)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !slices.ContainsFunc(names, func(name string) bool {
		packet, err := readStart(claimed, name)
		return err == nil && strings.HasSuffix(name, ".md") && packetID(packet) == task
	}) {
		return ErrUnclaimed
	}
	return nil
}

// Token gives the content of a task's token. The error wraps fs.ErrNotExist if there is none.
func (b Bus) Token(task string) (string, error) {
	approvals, err := b.approvals(task)
	if err != nil {
		return "", err
	}
	defer approvals.Close()
	return readStart(approvals, tokenName(task))
}

// Approve writes a task's token. The error wraps fs.ErrExist if something has that name already.
func (b Bus) Approve(task, content string) error {
	bus, err := b.open(busFolder)
	if err != nil {
		return err
	}
	defer bus.Close()
	// Git ignores the folder, so a fresh clone lacks it. If it cannot be made, opening it says so.
	_ = unix.Mkdirat(int(bus.Fd()), approvalsFolder, 0o777)
	approvals, err := b.approvals(task)
	if err != nil {
		return err
	}
	defer approvals.Close()
	token, err := openIn(approvals, tokenName(task), unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return err
	}
	_, err = token.WriteString(content)
	if err = errors.Join(err, token.Close()); err != nil {
		return errors.Join(err, unix.Unlinkat(int(approvals.Fd()), tokenName(task), 0))
	}
	return nil
}

// Withdraw removes a task's token if it has this content. Any other token is another's, and stays.
func (b Bus) Withdraw(task, content string) error {
	approvals, err := b.approvals(task)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer approvals.Close()
	if found, _ := readStart(approvals, tokenName(task)); found != content {
		return nil
	}
	return unix.Unlinkat(int(approvals.Fd()), tokenName(task), 0)
}

func (b Bus) approvals(task string) (*os.File, error) {
	if err := CheckTask(task); err != nil {
		return nil, err
	}
	return b.open(busFolder, approvalsFolder)
}

// open descends through folders, none of which may be a link.
func (b Bus) open(names ...string) (*os.File, error) {
	folder, err := os.OpenFile(string(b), os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		parent := folder
		folder, err = openIn(parent, name, unix.O_RDONLY|unix.O_DIRECTORY)
		parent.Close()
		if errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOTDIR) {
			return nil, fmt.Errorf("%s is a link or a file, not a folder", filepath.Join(names[:i+1]...))
		} else if err != nil {
			return nil, err
		}
	}
	return folder, nil
}

func openIn(folder *os.File, name string, flags int) (*os.File, error) {
	fd, err := unix.Openat(int(folder.Fd()), name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}

func readStart(folder *os.File, name string) (string, error) {
	file, err := openIn(folder, name, unix.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", name)
	}
	text, err := io.ReadAll(io.LimitReader(file, maxRead))
	return string(text), err
}

package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"viewport/models"
	"viewport/runner/config"
	"viewport/runner/launcher"
)

// lowSpace is the free space below which recordings and snapshots may soon fail.
const lowSpace = 100 << 20

func checkPTY() Finding {
	master, slave, err := pty.Open()
	if err != nil {
		return Finding{Fault, "PTY", err.Error(), "Runs get pipes, on which agents show no interface. Mount /dev/pts, or close terminals that you do not use."}
	}
	defer master.Close()
	defer slave.Close()
	return Finding{OK, "PTY", "terminals can be opened", ""}
}

func checkGit(ctx context.Context) Finding {
	version, err := output(ctx, nil, "git", "--version")
	if err != nil {
		return Finding{Fault, "git", err.Error(), "Install git and put it on PATH. Diffs, undo and worktrees need it."}
	}
	return Finding{OK, "git", firstLine(version), ""}
}

func (e Exam) checkFolder() Finding {
	const subject, remedy = "data folder", "Make it a folder that you can write to, or set VIEWPORT_DATA_DIR to another."
	path, nearest := string(e.Dir), string(e.Dir)
	info, err := os.Stat(nearest)
	for errors.Is(err, fs.ErrNotExist) {
		nearest = filepath.Dir(nearest)
		info, err = os.Stat(nearest)
	}
	var space unix.Statfs_t
	if err == nil {
		err = errors.Join(unix.Access(nearest+"/.", unix.W_OK), unix.Statfs(nearest, &space))
	}
	switch free := space.Bavail * uint64(space.Bsize); {
	case err != nil:
		return Finding{Fault, subject, fmt.Sprintf("%s cannot be written: %v", path, firstLine(err.Error())), remedy}
	case free < lowSpace:
		return Finding{Fault, subject, fmt.Sprintf("the disk of %s has %d MB free", path, free>>20), "Free some space, or delete old runs."}
	case nearest != path:
		return Finding{OK, subject, path + " will be made on first use", ""}
	case info.Mode().Perm()&0o077 != 0:
		return Finding{Fault, subject, path + " is open to other users", "Run `chmod 700` on it."}
	}
	return Finding{OK, subject, path, ""}
}

// checkDatabase reads the user's database, or tries a new one elsewhere if there is none.
func (e Exam) checkDatabase() Finding {
	path := e.Dir.Join("viewport.sqlite")
	if _, err := os.Stat(path); err == nil {
		version, err := models.CheckFile(path)
		if err != nil {
			return Finding{Fault, "SQLite", firstLine(err.Error()), "Run `viewport stop`, then restore " + path + " from a backup or move it aside."}
		}
		return Finding{OK, "SQLite", version + ", and the database opens", ""}
	}
	version, err := tryDatabase()
	if err != nil {
		return Finding{Fault, "SQLite", firstLine(err.Error()), "Check that the folder for temporary files (TMPDIR) can be written."}
	}
	return Finding{OK, "SQLite", version + ", and a database can be made", ""}
}

func tryDatabase() (version string, err error) {
	folder, err := os.MkdirTemp("", "viewport-doctor-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "trial.sqlite")
	db, err := models.Open(path)
	if err != nil {
		return "", err
	}
	defer db.Close()
	return models.CheckFile(path)
}

func (e Exam) checkPresets() Finding {
	file, err := launcher.FindPresets(e.Dir)
	if err == nil {
		_, err = file.List()
	}
	if err != nil {
		return Finding{Fault, "presets", err.Error(), "No preset can be started until then."}
	}
	return Finding{OK, "presets", file.Path, ""}
}

func (e Exam) checkPort(settings *config.Config) Finding {
	if server, err := e.Dir.Server(); err == nil {
		return Finding{OK, "port", "the server is running at " + server.URL(), ""}
	}
	listener, err := e.Listen(settings)
	if err != nil {
		return Finding{Fault, "port", err.Error(), "VIEWPORT_PORT and VIEWPORT_HOST, or port and host in config.json, choose the address."}
	}
	defer listener.Close()
	if settings.Port == nil && listener.Addr().(*net.TCPAddr).Port != config.DefaultPort {
		return Finding{Note, "port", fmt.Sprint(config.DefaultPort, " is in use, so the server will take another"), "Set port in config.json to keep one address."}
	}
	return Finding{OK, "port", listener.Addr().String() + " is free", ""}
}
